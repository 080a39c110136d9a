// An element can be the next through a queue if no other's enqueue returned before its own was
// called, and the same goes for its dequeue. Taking it never stands in the way of the rest (Lee and
// Mathur's decrease and conquer), so one sweep decides, taking always the one that can leave first.
#include <algorithm>
#include <queue>

#include "check/monitors/stays.hpp"

namespace seriatim::checking {

Decision order_queue(const Task& task, std::span<const Stay> stays,
                     std::span<const Index> empties) {
  const Index never_point = task.size();
  const auto count = static_cast<Index>(stays.size());
  // Items are the stays, and after them the empties.
  std::vector<Index> lasts;
  make_room(lasts, count + empties.size());
  for (const Stay& stay : stays) lasts.push_back(stay.in_last);
  const std::vector<Index> by_in = sorted_by_key(lasts, never_point + 1);
  for (Index i = 0; i < count; ++i) lasts[i] = stays[i].out_last;
  for (const Index op : empties) lasts.push_back(task.last[op]);
  const std::vector<Index> by_out = sorted_by_key(lasts, never_point + 1);

  std::vector<std::uint8_t> gone(lasts.size());
  using Ready = std::pair<Index, Index>;  // When it can leave, and which it is.
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  Placement placement(never_point);
  auto first_in = by_in.begin();
  Index released = 0, next_empty = 0, in_point = 0, out_point = 0, rank = 0;
  for (const Index urgent : by_out) {
    while (!gone[urgent]) {
      while (first_in != by_in.end() && gone[*first_in]) ++first_in;
      const Index horizon = first_in == by_in.end() ? never_point : stays[*first_in].in_last;
      for (; released < count && stays[released].in <= horizon; ++released) {
        ready.emplace(stays[released].out_call, released);
      }
      const Index ready_at = ready.empty() ? never_point : ready.top().first;
      const bool take_empty = next_empty < empties.size() && empties[next_empty] <= ready_at &&
                              std::max(out_point, empties[next_empty]) <= horizon;
      out_point = std::max(out_point, take_empty ? empties[next_empty] : ready_at);
      if (out_point > lasts[urgent]) {
        if (urgent >= count) {
          const Index op = empties[urgent - count];
          return violated_by_cover(stays, op, task.last[op], {op});
        }
        return violated_by(
            {stays[*first_in].in, stays[*first_in].out, stays[urgent].in, stays[urgent].out});
      }
      if (take_empty) {
        gone[count + next_empty] = true;
        placement.place(empties[next_empty++], out_point, Placement::Phase::instant, rank++);
        in_point = out_point;
        continue;
      }
      const Stay& stay = stays[ready.top().second];
      gone[ready.top().second] = true;
      ready.pop();
      in_point = std::max(in_point, stay.in);
      placement.place(stay.in, in_point, Placement::Phase::instant, rank++);
      placement.place(stay.out, out_point, Placement::Phase::instant, rank++);
    }
  }
  return placement.decision();
}

}  // namespace seriatim::checking
