#include <fmt/core.h>

#include <algorithm>

#include "check/cell.hpp"
#include "check/models/common.hpp"

namespace seriatim {
namespace checking {
namespace {

inline void vet(const Operation<>& operation) {
  const Call& call = operation.input;
  if (call.f == f::read || call.f == f::write) return;
  if (call.f != f::cas) reject_name(operation, "register", {f::read, f::write, f::cas});
  if (!call.input.is_array() || call.input.items().size() != 2)
    reject_input(operation, "[from, to]");
  if (operation.returned() && !operation.output.boolean())
    reject_output(operation, "true or false");
}

class RegisterObject final : public Object {
 public:
  RegisterObject(const History<>& history, std::span<const Index> ids, const Value& start)
      : values_(ids.size()) {
    values_(start);
    cell_.accesses = filled<Cell::Access>(ids.size());
    auto access = cell_.accesses.begin();
    for (const Index id : ids) {
      *access++ = compile(history[id]);
      if (!history[id].returned()) has_unfinished_ = true;
    }
    cell_.values = values_.size();
  }

  Decision monitor(const Task& task) override {
    Decision decision = find_stale_read(cell_, task);
    return decision.verdict == Verdict::unknown ? monitor_distinct_writes(cell_, task) : decision;
  }

  // With unfinished operations, even an easy search costs more than the monitor.
  bool monitor_first() const override { return has_unfinished_; }
  std::unique_ptr<Machine> machine(const Task& task) override { return cell_machine(cell_, task); }

  std::string narrate(const Story& story) const override {
    const Index value = cell_.accesses[story.culprit].needs;
    if (value == none) return {};
    if (story.core.size() == 1) return narrate_unwritten(story, value);
    if (story.core.size() == 2) {
      const Index other = story.core[story.core[0] == story.culprit];
      std::string stale = narrate_stale(story, value, other);
      return stale.empty() ? narrate_double_swap(story, value, other) : stale;
    }
    return narrate_flicker(story, value);
  }

 private:
  Cell::Access compile(const Operation<>& operation) {
    const Call& call = operation.input;
    if (call.f == f::write) return {.leaves = values_(call.input)};
    if (call.f == f::read)
      return {.needs = operation.returned() ? values_(operation.output) : none};
    vet(operation);
    const Index from = values_(call.input.items()[0]);
    if (operation.returned() && operation.output == false) return {.differs = from};
    return Cell::swap(from, values_(call.input.items()[1]));
  }

  std::string show(Index value) const { return brief(values_[value]); }

  // The operations that may store the value, of those called before the culprit returned.
  std::vector<Index> writers_of(const Story& story, Index value) const {
    std::vector<Index> writers;
    for (Index op = 0; op <= story.task.last[story.culprit]; ++op) {
      if (cell_.accesses[op].leaves == value) writers.push_back(op);
    }
    return writers;
  }

  std::string narrate_unwritten(const Story& story, Index value) const {
    if (!writers_of(story, value).empty()) return {};
    const auto later = std::ranges::find(cell_.accesses, value, &Cell::Access::leaves);
    if (later == cell_.accesses.end()) {
      return fmt::format("{} found a value that nothing wrote.", story.name(story.culprit));
    }
    return fmt::format("{} found {} too early: {} began only after it returned.",
                       story.name(story.culprit), show(value),
                       story.name(static_cast<Index>(later - cell_.accesses.begin())));
  }

  std::string narrate_stale(const Story& story, Index value, Index spoiler) const {
    const Index shown = cell_.accesses[spoiler].shows();
    if (!story.precedes(spoiler, story.culprit) || shown == none || shown == value) return {};
    std::vector<Index> writers = writers_of(story, value);
    if (!writers.empty()) story.name(writers.back());
    std::erase_if(writers, [&](Index writer) { return story.precedes(writer, spoiler); });
    const std::string opening = fmt::format("{} is stale: {} finished before it began, and",
                                            story.name(story.culprit), story.name(spoiler));
    if (writers.empty())
      return fmt::format("{} nothing since could have written {}.", opening, show(value));
    return fmt::format("{} {} could not have brought {} back in between.", opening,
                       story.list(writers), show(value));
  }

  std::string narrate_double_swap(const Story& story, Index value, Index other) const {
    const auto swaps = [&](Index op) {
      return cell_.accesses[op].needs == value && cell_.accesses[op].leaves != none;
    };
    if (!swaps(story.culprit) || !swaps(other)) return {};
    return fmt::format(
        "{} and {} both replaced {}, and nothing could have written it again in between.",
        story.name(other), story.name(story.culprit), show(value));
  }

  std::string narrate_flicker(const Story& story, Index value) const {
    if (story.core.size() != 3) return {};
    const auto [first, middle] = std::pair(story.core[0], story.core[1]);
    const Index between = cell_.accesses[middle].shows();
    if (cell_.accesses[first].shows() != value || between == none || between == value ||
        !story.precedes(first, middle) || !story.precedes(middle, story.culprit)) {
      return {};
    }
    return fmt::format(
        "{} went back to an old value: {} was followed by {}, and nothing was left that "
        "could have written {} again.",
        story.name(story.culprit), story.name(first), story.name(middle), show(value));
  }

  ValueNumbers values_;
  Cell cell_;
  bool has_unfinished_ = false;
};

}  // namespace
}  // namespace checking

namespace models {

using namespace checking;

Register::Register(const Value& start) { initial_ = start; }

bool Register::step(State& state, const Call& call, const Value* output) {
  if (call.f == f::read) return !output || *output == state;
  if (call.f == f::write) {
    state = call.input;
    return true;
  }
  const bool swaps = state == call.input.items()[0];
  if (swaps) state = call.input.items()[1];
  return !output || *output == swaps;
}

Specialist Register::specialist(const History<>& history) const {
  return opening(history, vet, [&history, start = initial_](std::span<const Index> ids) {
    return std::make_unique<RegisterObject>(history, ids, start);
  });
}

}  // namespace models
}  // namespace seriatim
