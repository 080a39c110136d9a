#include "check/monitors/stays.hpp"

#include <algorithm>

namespace seriatim::checking {

void Placement::place(Index op, Index point, Phase phase, Index rank) {
  if (point >= never_ || op == none) return;
  if (entries_.empty()) {
    make_room(points_, never_);
    make_room(entries_, never_);
  }
  points_.push_back(point);
  entries_.push_back({phase, rank, op});
}

Decision Placement::decision() const {
  std::vector<Index> order = sorted_by_key(points_, never_);
  for (auto tie = order.begin(); tie != order.end();) {
    const auto end =
        std::find_if(tie, order.end(), [&](Index i) { return points_[i] != points_[*tie]; });
    if (end - tie > 1) {
      std::ranges::sort(tie, end, {},
                        [&](Index i) { return std::pair(entries_[i].phase, entries_[i].rank); });
    }
    tie = end;
  }
  for (Index& i : order) i = entries_[i].op;
  return {.verdict = Verdict::holds, .order = std::move(order)};
}

Decision violated_by_cover(std::span<const Stay> stays, Index from, Index to,
                           std::vector<Index> ops) {
  std::vector<const Stay*> nearby;
  for (const Stay& stay : stays) {
    if (stay.in_last < to && stay.out_call > from) nearby.push_back(&stay);
  }
  std::ranges::sort(nearby, {}, &Stay::in_last);
  auto next = nearby.begin();
  while (from <= to) {
    const Stay* farthest = nullptr;
    for (; next != nearby.end() && (*next)->in_last < from; ++next) {
      if (!farthest || (*next)->out_call > farthest->out_call) farthest = *next;
    }
    if (!farthest || farthest->out_call <= from) break;
    ops.insert(ops.end(), {farthest->in, farthest->out});
    from = farthest->out_call;
  }
  return violated_by(std::move(ops));
}

// Moves each unfinished removal to just before the next finding of emptiness, the only thing that
// it is needed for. There it does not matter which element each one takes.
static void postpone_unfinished(const Task& task, std::span<const Stay> stays,
                                std::span<const Index> empties, std::vector<Index>& order) {
  std::vector<bool> is_postponed(task.size());
  for (const Stay& stay : stays) {
    if (stay.out != none && task.last[stay.out] == none) is_postponed[stay.out] = true;
  }
  std::vector<Index> postponed;
  std::size_t kept = 0;
  for (const Index op : order) {
    if (is_postponed[op]) {
      postponed.push_back(op);
      continue;
    }
    if (!postponed.empty() && std::ranges::binary_search(empties, op)) {
      for (const Index removal : std::exchange(postponed, {})) order[kept++] = removal;
    }
    order[kept++] = op;
  }
  order.resize(kept);
}

Decision order_stays(Discipline discipline, const Task& task, std::span<const Stay> stays,
                     std::span<const Index> empties) {
  if (discipline == Discipline::oldest) return order_queue(task, stays, empties);
  if (discipline == Discipline::newest) return order_stack(task, stays, empties);
  Decision decision = order_heap(task, stays, empties, discipline == Discipline::smallest);
  if (discipline == Discipline::any) postpone_unfinished(task, stays, empties, decision.order);
  return decision;
}

}  // namespace seriatim::checking
