// In a priority queue, an element can leave at any point that no smaller one covers, and the
// earliest is best. So take the values in rising order, with a union-find over the points that are
// still free. An unordered queue is the same, except that only emptiness needs a free point.
#include <algorithm>
#include <numeric>

#include "check/monitors/stays.hpp"

namespace seriatim::checking {

Decision order_heap(const Task& task, std::span<const Stay> stays, std::span<const Index> empties,
                    bool smallest_first) {
  const Index never_point = task.size();
  std::vector<Index> next_free(never_point + 1);
  std::iota(next_free.begin(), next_free.end(), 0);
  const auto free_from = [&](Index point) {
    while (next_free[point] != point) point = next_free[point] = next_free[next_free[point]];
    return point;
  };

  Placement placement(never_point);
  for (Index i = 0; i < stays.size(); ++i) {
    const Stay& stay = stays[i];
    const Index out_point = smallest_first ? free_from(stay.out_call) : stay.out_call;
    if (out_point > stay.out_last) {
      return violated_by_cover(stays.first(i), stay.out_call, stay.out_last, {stay.in, stay.out});
    }
    placement.place(stay.out, out_point, Placement::Phase::removal, 2 * i + 1);
    if (out_point <= stay.in_last) {
      placement.place(stay.in, out_point, Placement::Phase::removal, 2 * i);
      continue;
    }
    placement.place(stay.in, stay.in_last, Placement::Phase::insertion, i);
    for (Index point = free_from(stay.in_last + 1); point < out_point; point = free_from(point)) {
      next_free[point] = point + 1;
    }
  }
  for (const Index op : empties) {
    if (free_from(op) > task.last[op]) return violated_by_cover(stays, op, task.last[op], {op});
    placement.place(op, free_from(op), Placement::Phase::instant, op);
  }
  return placement.decision();
}

}  // namespace seriatim::checking
