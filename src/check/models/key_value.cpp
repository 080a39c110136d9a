#include <endian.h>
#include <fmt/core.h>

#include <algorithm>

#include "check/models/common.hpp"
#include "check/text.hpp"

namespace seriatim {
namespace checking {
namespace {

inline void vet(const Operation<>& operation) {
  const Call& call = operation.input;
  if (call.f == f::put || call.f == f::append) {
    if (!call.input.is_string()) reject_input(operation, "a string");
  } else if (call.f != f::get) {
    reject_name(operation, "kv", {f::get, f::put, f::append});
  } else if (operation.returned() && !operation.output.is_string() && !operation.output.is_null()) {
    reject_output(operation, "a string");
  }
}

class KeyValueObject final : public Object {
 public:
  KeyValueObject(const History<>& history, std::span<const Index> ids, std::string_view start) {
    text_.start = start;
    make_room(text_.accesses, ids.size());
    for (const Index id : ids) text_.accesses.push_back(compile(history[id]));
    gather_texts();
    number_readings();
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
  // In the history, one key's texts lie far apart. Long ones stay there: to copy them costs more.
  void gather_texts() {
    constexpr std::size_t longest = 64;
    std::size_t bytes = 0;
    for (const Text::Access& access : text_.accesses)
      bytes += std::min(access.text.size(), longest);
    gathered_.resize(bytes);
    char* end = gathered_.data();
    for (Text::Access& access : text_.accesses) {
      if (access.text.size() > longest) continue;
      access.text = {end, access.text.copy(end, longest)};
      end += access.text.size();
    }
  }

  void number_readings() {
    // A text's first bytes, as one number, settle most comparisons.
    struct Get {
      std::uint64_t head;
      Text::Access* access;
    };
    std::vector<Get> gets;
    for (Text::Access& access : text_.accesses) {
      if (access.action != Text::Action::get) continue;
      std::uint64_t head = 0;
      access.text.copy(reinterpret_cast<char*>(&head), sizeof head);
      gets.push_back({be64toh(head), &access});
    }
    std::ranges::sort(gets, [](const Get& a, const Get& b) {
      return a.head != b.head ? a.head < b.head : a.access->text < b.access->text;
    });
    for (const auto [head, access] : gets) {
      if (text_.readings.empty() || text_.readings.back() != access->text)
        text_.readings.push_back(access->text);
      access->reading = static_cast<Index>(text_.readings.size() - 1);
    }
  }

  static Text::Access compile(const Operation<>& operation) {
    vet(operation);
    const Call& call = operation.input;
    if (call.f == f::put) return {Text::Action::put, call.input.text()};
    if (call.f == f::get && operation.returned())
      return {Text::Action::get, operation.output.text()};
    if (call.f == f::get || call.input.text().empty()) return {Text::Action::nothing, {}};
    return {Text::Action::append, call.input.text()};
  }

  std::string gathered_;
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
  return opening(history, vet, [&history, start = initial_](std::span<const Index> ids) {
    return std::make_unique<KeyValueObject>(history, ids, start);
  });
}

}  // namespace models
}  // namespace seriatim
