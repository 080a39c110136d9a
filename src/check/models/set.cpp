#include <fmt/core.h>

#include <algorithm>

#include "check/members.hpp"
#include "check/models/common.hpp"

namespace seriatim {
namespace checking {
namespace {

bool is_read(const Operation<>& operation) { return operation.input.f == f::read; }

// `absent` is the cell's value for an element that is not in the set.
Cell::Access compile(const Operation<>& operation, Index absent) {
  const Index present = absent ^ 1;
  const std::optional<bool> result =
      operation.returned() ? operation.output.boolean() : std::nullopt;
  if (operation.input.f == f::contains)
    return {.needs = !result ? none : *result ? present : absent};
  const Index after = operation.input.f == f::add ? present : absent;
  if (!result) return {.leaves = after};
  return *result ? Cell::swap(after ^ 1, after) : Cell::Access{.needs = after};
}

// `earlier` is the operation that showed the opposite, if there is one.
std::string narrate_presence(const Story& story, const Value& element, bool found, Index earlier) {
  const std::string opening = fmt::format("{} found {} {}", story.name(story.culprit),
                                          brief(element), found ? "present" : "missing");
  const char* change = found ? "added" : "removed";
  if (earlier == none)
    return fmt::format("{}, but nothing could have {} it by then.", opening, change);
  return fmt::format("{}, but it was {} after {}, and nothing could have {} it in between.",
                     opening, found ? "missing" : "present", story.name(earlier), change);
}

// The operations on one element.
class ElementObject final : public Object {
 public:
  ElementObject(const History<>& history, std::span<const Index> ids, const std::set<Value>& start)
      : element_(history[ids[0]].input.input), absent_(start.contains(element_)) {
    cell_.values = 2;
    make_room(cell_.accesses, ids.size());
    for (const Index id : ids) cell_.accesses.push_back(compile(history[id], absent_));
  }

  Decision monitor(const Task& task) override {
    Decision decision = monitor_flag(cell_, task);
    if (decision.verdict == Verdict::holds) return decision;
    Decision stale = find_stale_read(cell_, task);
    return stale.verdict == Verdict::violated ? stale : decision;
  }
  bool monitor_first() const override { return true; }
  std::unique_ptr<Machine> machine(const Task& task) override { return cell_machine(cell_, task); }

  std::string narrate(const Story& story) const override {
    const Index needs = cell_.accesses[story.culprit].needs;
    if (needs == none || story.core.size() > 2) return {};
    const Index other = story.core.size() == 1 ? none : story.core[story.core[0] == story.culprit];
    if (other != none && cell_.accesses[other].shows() != (needs ^ 1)) return {};
    return narrate_presence(story, element_, needs != absent_, other);
  }

 private:
  const Value& element_;
  Index absent_;
  Cell cell_;
};

class WholeSetObject final : public Object {
 public:
  WholeSetObject(const History<>& history, std::span<const Index> ids,
                 const std::set<Value>& start) {
    for (const Value& element : start) members_.start.push_back(elements_(element));
    for (const Index id : ids) {
      const Operation<>& operation = history[id];
      Members::Access& access = members_.accesses.emplace_back();
      if (!is_read(operation)) {
        access = {elements_(operation.input.input), compile(operation, 0)};
      } else if (operation.returned()) {
        for (const Value& element : operation.output.items())
          access.seen.push_back(elements_(element));
        std::ranges::sort(access.seen);
      }
    }
    members_.elements = elements_.size();
  }

  Decision monitor(const Task& task) override { return find_wrong_member(members_, task); }
  std::unique_ptr<Machine> machine(const Task& task) override {
    return members_machine(members_, task);
  }

  std::string narrate(const Story& story) const override {
    if (story.core.size() > 2) return {};
    const Index other = story.core.size() == 1 ? none : story.core[story.core[0] == story.culprit];
    if (other != none && !story.precedes(other, story.culprit)) return {};
    // Which elements could have been given each presence between the two.
    std::vector<bool> could_become[2] = {std::vector<bool>(elements_.size()),
                                         std::vector<bool>(elements_.size())};
    for (Index op = 0; op <= story.task.last[story.culprit]; ++op) {
      const Members::Access& access = members_.accesses[op];
      if (access.presence.leaves == none || op == story.culprit || op == other) continue;
      if (other == none || !story.precedes(op, other))
        could_become[access.presence.leaves][access.element] = true;
    }
    for (Index element = 0; element < elements_.size(); ++element) {
      const Index found =
          presence(story.culprit, element, members_.accesses[story.culprit].presence.needs);
      const Index before =
          other == none ? std::ranges::binary_search(members_.start, element)
                        : presence(other, element, members_.accesses[other].presence.shows());
      if (found != none && before == (found ^ 1) && !could_become[found][element]) {
        return narrate_presence(story, elements_[element], found == 1, other);
      }
    }
    return {};
  }

 private:
  // What the operation says of the element; `own` is what it says of its own.
  Index presence(Index op, Index element, Index own) const {
    const Members::Access& access = members_.accesses[op];
    if (access.element == none) return std::ranges::binary_search(access.seen, element);
    return access.element == element ? own : none;
  }

  ValueNumbers elements_;
  Members members_;
};

// Unless a set is read whole, each of its elements is an independent object.
class SetSpecialist final : public detail::Specialist {
 public:
  SetSpecialist(const History<>& history, std::set<Value> start)
      : history_(history), start_(std::move(start)) {}

  void refine(std::vector<Index>& partition_of) const override {
    partition_of.resize(history_.size());
    std::vector<bool> is_read_whole(history_.size());
    for (Index id = 0; id < history_.size(); ++id) {
      if (is_read(history_[id])) is_read_whole[partition_of[id]] = true;
    }
    const Value whole;
    detail::Numbering numbering;
    std::vector<std::pair<Index, Value>> parts;
    for (Index id = 0; id < history_.size(); ++id) {
      const Index set = partition_of[id];
      const Value& element = is_read_whole[set] ? whole : history_[id].input.input;
      partition_of[id] = numbering.number(
          detail::mix(element.hash(), Word{set} << 32),
          [&](Index known) { return parts[known].first == set && parts[known].second == element; });
      if (partition_of[id] == parts.size()) parts.emplace_back(set, element);
    }
  }

  std::unique_ptr<Object> open(std::span<const Index> ids) const override {
    if (std::ranges::any_of(ids, [&](Index id) { return is_read(history_[id]); })) {
      return std::make_unique<WholeSetObject>(history_, ids, start_);
    }
    return std::make_unique<ElementObject>(history_, ids, start_);
  }

 private:
  const History<>& history_;
  std::set<Value> start_;
};

}  // namespace
}  // namespace checking

namespace models {

using namespace checking;

Set::Set(const Value& start) {
  require_start(start.is_array(), start, "an array of its members");
  initial_.insert(start.items().begin(), start.items().end());
}

bool Set::step(State& state, const Call& call, const Value* output) {
  if (call.f == f::read) {
    if (!output) return true;
    std::vector<Value> seen(output->items().begin(), output->items().end());
    std::ranges::sort(seen);
    return std::ranges::equal(seen, state);
  }
  const bool result = call.f == f::add      ? state.insert(call.input).second
                      : call.f == f::remove ? state.erase(call.input) > 0
                                            : state.contains(call.input);
  return !output || output->boolean().value_or(result) == result;
}

Specialist Set::specialist(const History<>& history) const {
  for (const Operation<>& operation : history) {
    const Call& call = operation.input;
    const bool changes = call.f == f::add || call.f == f::remove;
    if (!changes && call.f != f::contains && call.f != f::read) {
      reject_name(operation, "set", {f::add, f::remove, f::contains, f::read});
    }
    if (!operation.returned()) continue;
    // Jepsen's completions repeat the element, and say nothing of whether the set changed.
    const bool says_nothing =
        changes && (operation.output.is_null() || operation.output == call.input);
    if (call.f == f::read) {
      if (!operation.output.is_array()) reject_output(operation, "an array of members");
    } else if (!operation.output.boolean() && !says_nothing) {
      reject_output(operation, "true or false");
    }
  }
  return std::make_shared<SetSpecialist>(history, initial_);
}

}  // namespace models
}  // namespace seriatim
