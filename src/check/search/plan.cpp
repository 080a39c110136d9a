// Which moves the search tries from a configuration, and in what order: the operation that returns
// first, then the other open ones by their returns, and last those that never returned.
#include <algorithm>

#include "check/search/search.hpp"

namespace seriatim::checking {

void Search::plan(Frame& frame) {
  switch (frame.stage) {
    case Stage::frontier:
      frame.stage = Stage::others;
      plan_frontier(frame);
      std::reverse(choices_.begin() + frame.choices_begin, choices_.end());
      return;
    case Stage::others:
      frame.stage = Stage::unfinished;
      plan_others();
      break;
    default:
      frame.stage = Stage::exhausted;
      if (machine_.has_last_resort) {
        view_.last_resort = true;
        plan_frontier(frame);
        plan_others();
        view_.last_resort = false;
      }
      plan_unfinished(frame);
  }
  sort_choices(frame);
}

void Search::offer(Index op, Index unfinished_kind) {
  const Traits& traits = machine_.traits[op];
  if (traits.overwrites && frames_.back().idle) return;
  const bool is_owed = unfinished_kind == none && test(owed(), layout_.ops[op].slot);
  step(state_, op);
  for (const State state : next_) {
    if (is_owed || state != state_ || traits.overwrites) {
      choices_.push_back({op, unfinished_kind, state});
    }
  }
}

void Search::plan_frontier(const Frame& frame) {
  const Index slot = layout_.ops[view_.frontier].slot;
  if (!test(owed(), slot) && !frame.idle && !view_.last_resort) {
    choices_.push_back({none, none, state_});
  }
  if (test(usable(), slot)) offer(view_.frontier);
}

// Of two open operations of one kind, it is enough to try the one that returns first, unless that
// would leave the other owed where taking the other would leave nothing owed.
void Search::plan_others() {
  candidates_.clear();
  for_each_bit(usable(), [&](Index slot) { candidates_.push_back(occupant_[slot]); });
  std::ranges::sort(candidates_, {},
                    [&](Index op) { return Word{layout_.ops[op].last} << 32 | op; });
  meter_.spend(candidates_.size() / 4);
  const auto is_owed = [&](Index op) { return test(owed(), layout_.ops[op].slot); };
  std::size_t kept = 0;
  for (const Index op : candidates_) {
    const Traits& traits = machine_.traits[op];
    const auto stands_in = [&](Index earlier) {
      return machine_.traits[earlier].kind == traits.kind &&
             (is_owed(earlier) || !is_owed(op) || (traits.overwrites && traits.coverable));
    };
    if (traits.kind != none && std::ranges::any_of(std::span(candidates_).first(kept), stands_in)) {
      continue;
    }
    candidates_[kept++] = op;
    if (op != view_.frontier) offer(op);
  }
}

// An open operation of the same kind does as well as an unfinished one, which would keep for later.
void Search::plan_unfinished(Frame& frame) {
  const std::span<const Unfinished::Kind> kinds = unfinished_.kinds();
  if (kinds.empty()) return;
  candidates_.clear();
  for_each_bit(usable(), [&](Index slot) {
    const Index kind = machine_.traits[occupant_[slot]].kind;
    if (kind != none) candidates_.push_back(kind);
  });
  for (Index kind = 0; kind < kinds.size(); ++kind) {
    const Index first = unfinished_.member(kinds[kind], 0);
    if (first > view_.now) break;
    if (std::ranges::find(candidates_, machine_.traits[first].kind) != candidates_.end()) continue;
    const Index op = unfinished_.member(kinds[kind], kinds[kind].used);
    const std::size_t before = choices_.size();
    offer(op <= view_.now ? op : first, kind);
    if (op > view_.now && choices_.size() > before) {
      choices_.resize(before);
      frame.scarce |= Unfinished::bit_of(kind);
    }
  }
}

// Moves that make the frontier legal go first. The stack pops from the back.
void Search::sort_choices(const Frame& frame) {
  const auto begin = choices_.begin() + frame.choices_begin;
  if (choices_.end() - begin > 1 && !machine_.traits[view_.frontier].coverable &&
      !machine_.completes) {
    deferred_.clear();
    auto kept = begin;
    for (auto choice = begin; choice != choices_.end(); ++choice) {
      if (step(choice->state, view_.frontier)) {
        *kept++ = *choice;
      } else {
        deferred_.push_back(*choice);
      }
    }
    std::ranges::copy(deferred_, kept);
  }
  std::reverse(begin, choices_.end());
}

}  // namespace seriatim::checking
