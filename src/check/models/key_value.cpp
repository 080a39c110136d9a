#include <fmt/core.h>

#include <algorithm>

#include "check/models/common.hpp"
#include "check/text.hpp"

namespace seriatim {
namespace checking {
namespace {

class KeyValueObject final : public Object {
 public:
  KeyValueObject(const History<>& history, std::span<const Index> ids, std::string_view start) {
    text_.start = start;
    make_room(text_.accesses, ids.size());
    std::vector<std::pair<std::string_view, Index>> gets;
    for (const Index id : ids) {
      const Text::Access access = compile(history[id]);
      if (access.action == Text::Action::get) gets.emplace_back(access.text, text_.accesses.size());
      text_.accesses.push_back(access);
    }
    std::ranges::stable_sort(gets, {}, &std::pair<std::string_view, Index>::first);
    for (const auto& [reading, op] : gets) {
      if (text_.readings.empty() || text_.readings.back() != reading)
        text_.readings.push_back(reading);
      text_.accesses[op].reading = static_cast<Index>(text_.readings.size() - 1);
    }
  }

  Decision monitor(const Task& task) override { return monitor_text(text_, task); }
  bool monitor_first() const override { return true; }
  std::unique_ptr<Machine> machine(const Task& task) override { return text_machine(text_, task); }

  std::string narrate(const Story& story) const override {
    const Text::Access& failed = text_.accesses[story.culprit];
    if (failed.action != Text::Action::get || story.core.size() > 2) return {};
    const std::string get = story.name(story.culprit);
    if (story.core.size() == 1) {
      return fmt::format(
          "{} returned text that the puts and appends that began before it returned "
          "cannot make, in any order that their times allow.",
          get);
    }
    const Index other = story.core[story.core[0] == story.culprit];
    const Text::Access& earlier = text_.accesses[other];
    if (!story.precedes(other, story.culprit)) return {};
    if (earlier.action == Text::Action::append) {
      if (failed.text.find(earlier.text) != std::string_view::npos) return {};
      return fmt::format(
          "{} has lost {}, which finished before it began, and no put since explains "
          "its absence.",
          get, story.name(other));
    }
    if (failed.text.starts_with(earlier.text)) return {};
    return fmt::format(
        "{} is stale: {} finished before it began, and no put since could have led to "
        "what it returned.",
        get, story.name(other));
  }

 private:
  static Text::Access compile(const Operation<>& operation) {
    const Call& call = operation.input;
    if (call.f == f::put) return {Text::Action::put, call.input.text()};
    if (call.f == f::get && operation.returned())
      return {Text::Action::get, operation.output.text()};
    if (call.f == f::get || call.input.text().empty()) return {Text::Action::nothing, {}};
    return {Text::Action::append, call.input.text()};
  }

  Text text_;
};

}  // namespace
}  // namespace checking

namespace models {

using namespace checking;

KeyValue::KeyValue(const Value& start) {
  require_start(start.is_string(), start, "a string");
  initial_ = start.text();
}

// A get of null is a get of the empty text, which is how stores report a missing key.
bool KeyValue::step(State& state, const Call& call, const Value* output) {
  if (call.f == f::get) return !output || output->text() == state;
  if (call.f == f::put) state.clear();
  state += call.input.text();
  return true;
}

Specialist KeyValue::specialist(const History<>& history) const {
  for (const Operation<>& operation : history) {
    const Call& call = operation.input;
    if (call.f == f::put || call.f == f::append) {
      if (!call.input.is_string()) reject_input(operation, "a string");
    } else if (call.f != f::get) {
      reject_name(operation, "kv", {f::get, f::put, f::append});
    } else if (operation.returned() && !operation.output.is_string() &&
               !operation.output.is_null()) {
      reject_output(operation, "a string");
    }
  }
  return opening([&history, start = initial_](std::span<const Index> ids) {
    return std::make_unique<KeyValueObject>(history, ids, start);
  });
}

}  // namespace models
}  // namespace seriatim
