// A cell's state is its value, with two refinements. All values that nobody will look for again are
// one state. And a value with a single writer is never overwritten while somebody still needs it.
#include "check/cell.hpp"

#include <algorithm>

#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {
namespace {

class CellMachine final : public Machine {
 public:
  CellMachine(const Cell& cell, const Task& task)
      : accesses_(cell.accesses), forgotten_(cell.values), values_(cell.values + 2) {
    values_[0].writers = 1;
    for (Index op = 0; op < task.size(); ++op) study(task, op);
    for (Facts& facts : std::span(values_).first(forgotten_)) {
      facts.seen_before = std::max(facts.wanted_before, facts.shunned_before);
      any_shunned_before_ = std::max(any_shunned_before_, facts.shunned_before);
    }
    traits = filled<Traits>(task.size());
    for (Index op = 0; op < task.size(); ++op) describe(op, traits[op]);
  }

  void step(State state, Index op, const View& view, std::vector<State>& next) override {
    const Cell::Access& access = accesses_[op];
    if ((access.needs != none && access.needs != state) || access.differs == state) return;
    if (access.leaves == none) return next.push_back(state);
    const Facts& old = values_[state];
    if (old.writers == 1 && (old.last_needed > view.now || (old.heir != none && old.heir != op))) {
      return;
    }
    next.push_back(view.now < values_[access.leaves].seen_before ? access.leaves : forgotten_);
  }

  std::vector<State> all_states(Index now) const override {
    std::vector<State> states = {forgotten_};
    for (Index value = 0; value < forgotten_; ++value) {
      if (values_[value].first_stored <= now && now < values_[value].seen_before)
        states.push_back(value);
    }
    if (values_[0].first_stored > now) states.push_back(0);
    return states;
  }

 private:
  struct Facts {
    Index writers = 0;
    Index first_stored = none;
    Index seen_before = 0;     // From this point on, nothing can tell it from a forgotten value.
    Index wanted_before = 0;   // The same, counting only those that look for it.
    Index shunned_before = 0;  // The same, counting only the swaps that failed on it.
    Index last_needed = 0;     // The last call that is required to find it.
    Index heir = none;         // A swap that is required to replace it.
    bool is_needed = false;
  };

  // What an operation says of `none` goes to a spare, which is cheaper than a mispredicted branch.
  Facts& facts_of(Index value) { return values_[std::min(value, forgotten_ + 1)]; }

  void study(const Task& task, Index op) {
    const auto [needs, leaves, differs] = accesses_[op];
    const bool required = task.required[op];
    if (!required && leaves == none) return;
    const Index end = task.last[op] == none ? none : task.last[op] + 1;
    Facts& stored = facts_of(leaves);
    Facts& shunned = facts_of(differs);
    Facts& wanted = facts_of(needs);
    ++stored.writers;
    stored.first_stored = std::min(stored.first_stored, op);
    shunned.shunned_before = std::max(shunned.shunned_before, end);
    wanted.wanted_before = std::max(wanted.wanted_before, end);
    if (!required) return;
    wanted.is_needed = true;
    wanted.last_needed = op;
    wanted.heir = choose(leaves != none, op, wanted.heir);
  }

  void describe(Index op, Traits& traits) {
    const Cell::Access& access = accesses_[op];
    traits.read_only = access.leaves == none;
    if (traits.read_only) return;
    const Facts& stored = values_[access.leaves];
    const std::pair effect(access.needs, stored.seen_before > 0 ? access.leaves : forgotten_);
    traits.overwrites = access.is_write();
    traits.coverable = access.is_write() && !(stored.writers == 1 && stored.is_needed);
    if (access.is_write()) {
      traits.kind = effect.second;
    } else if (stored.writers > 1) {
      const Index number =
          swap_numbers_.number(detail::mix(effect.first, Word{effect.second} << 32),
                               [&](Index known) { return swaps_[known] == effect; });
      if (number == swaps_.size()) swaps_.push_back(effect);
      traits.kind = forgotten_ + 1 + number;
    }
    // Storing helps those who look for the new value, and the swaps that must not find the old one.
    // Values with many writers keep theirs in one pool, which is cheaper to search.
    const Index useful_before =
        std::max(stored.wanted_before,
                 access.is_write() ? any_shunned_before_ : values_[access.needs].shunned_before);
    if (useful_before <= op) {
      traits.useful_until = 0;
    } else if (useful_before != none && stored.writers == 1 &&
               (!access.is_write() || any_shunned_before_ <= op)) {
      traits.useful_until = useful_before - 1;
    }
  }

  std::span<const Cell::Access> accesses_;
  Index forgotten_;
  std::vector<Facts> values_;
  Index any_shunned_before_ = 0;
  detail::Numbering swap_numbers_;
  std::vector<std::pair<Index, Index>> swaps_;
};

}  // namespace

std::unique_ptr<Machine> cell_machine(const Cell& cell, const Task& task) {
  return std::make_unique<CellMachine>(cell, task);
}

}  // namespace seriatim::checking
