// An element that no removal returned may stay for ever, unless it is in the way of one that does
// come out, or of a finding of emptiness. Then an unfinished removal must take it first, in every
// linearization. Too few of those refute the history; otherwise the most urgent should go first.
#include <algorithm>

#include "check/monitors/stays.hpp"

namespace seriatim::checking {

std::vector<Index> blocked_in_stack(const Task& task, std::vector<Index> blocked_at,
                                    std::span<const Index> empties, std::span<const Index> pushes) {
  const Sooner sooner{task};
  Index next_empty = none;
  for (Index point = task.size(); point-- > 0;) {
    blocked_at[point] = std::min(blocked_at[point], next_empty, sooner);
    if (empties.empty() || empties.back() != point) continue;
    next_empty = std::min(next_empty, point, sooner);
    empties = empties.first(empties.size() - 1);
  }

  // A push goes wherever in its interval it can stay longest. Of the points up to its last, only
  // those that no later one beats are candidates.
  std::vector<Index> blocked, candidates;
  Index point = 0;
  for (const Index push : pushes) {
    for (; point <= task.last[push]; candidates.push_back(point++)) {
      while (!candidates.empty() && !sooner(blocked_at[point], blocked_at[candidates.back()])) {
        candidates.pop_back();
      }
    }
    blocked.push_back(blocked_at[*std::ranges::lower_bound(candidates, push)]);
  }
  return blocked;
}

std::vector<Index> blocked_in_heap(const Collection& collection, const Task& task,
                                   std::span<const Index> order,
                                   std::span<const Index> insertions) {
  const Sooner sooner{task};
  // No removal in `order` can come earlier than it does there.
  std::vector<Index> points(order.begin(), order.end());
  for (std::size_t i = 1; i < points.size(); ++i) points[i] = std::max(points[i], points[i - 1]);

  // A Fenwick tree of the removals that are still to come, from the largest value down. A finding
  // of emptiness is the largest of all.
  std::vector<Index> soonest(std::size_t{collection.values} + 2, none);
  const auto node_of = [&](Index op) -> std::size_t {
    return collection.values + 1 - std::min(collection.accesses[op].value, collection.values);
  };
  std::vector<Index> blocked(insertions.size(), none);
  for (std::size_t i = insertions.size(), end = order.size(); i-- > 0;) {
    for (; end > 0 && points[end - 1] > task.last[insertions[i]]; --end) {
      const Index op = order[end - 1];
      if (!task.required[op] || collection.accesses[op].action == Collection::Action::insert) {
        continue;
      }
      for (std::size_t node = node_of(op); node < soonest.size(); node += node & -node) {
        soonest[node] = std::min(soonest[node], op, sooner);
      }
    }
    for (std::size_t node = node_of(insertions[i]); node > 0; node &= node - 1) {
      blocked[i] = std::min(blocked[i], soonest[node], sooner);
    }
  }
  return blocked;
}

}  // namespace seriatim::checking
