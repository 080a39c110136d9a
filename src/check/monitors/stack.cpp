// An element can lie at the bottom of a stack if its push and its pop each have a point that no
// element covers. Taking it away keeps the verdict (Lee and Mathur's decrease and conquer) and
// frees more points. The history holds if every element can be peeled off so. Two trees make that
// O(n log n): one finds the points that become free, the other the operations that contain them.
#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "check/monitors/stays.hpp"

namespace seriatim::checking {
namespace {

// How many stays cover each point. A node holds its subtree's least count less its parent's.
class Cover {
 public:
  explicit Cover(std::span<const int> counts)
      : leaves_(std::bit_ceil(counts.size() + 1)), rise_(2 * leaves_) {
    std::fill(rise_.begin() + static_cast<std::ptrdiff_t>(leaves_), rise_.end(), reported);
    std::ranges::copy(counts, rise_.begin() + static_cast<std::ptrdiff_t>(leaves_));
    for (std::size_t node = leaves_; node-- > 1;) lift(node);
  }

  // Of the points in [from, to).
  void lower(std::size_t from, std::size_t to) {
    if (from >= to) return;
    std::size_t left = from + leaves_, right = to + leaves_ - 1;
    --rise_[left];
    if (left != right) --rise_[right];
    for (; left / 2 != right / 2; left /= 2, right /= 2) {
      if (left % 2 == 0) --rise_[left + 1];
      if (right % 2 == 1) --rise_[right - 1];
      lift(left / 2);
      lift(right / 2);
    }
    for (left /= 2; left > 0 && lift(left); left /= 2) {
    }
  }

  // Appends, in order, the points that have become free since the last call.
  void collect(std::vector<Index>& points, std::size_t node = 1, int above = 0) {
    if (above + rise_[node] > 0) return;
    if (node >= leaves_) {
      points.push_back(static_cast<Index>(node - leaves_));
      rise_[node] += reported;
      return;
    }
    collect(points, 2 * node, above + rise_[node]);
    collect(points, 2 * node + 1, above + rise_[node]);
    lift(node);
  }

 private:
  static constexpr int reported = 1 << 30;

  bool lift(std::size_t node) {
    const int least = std::min(rise_[2 * node], rise_[2 * node + 1]);
    rise_[2 * node] -= least;
    rise_[2 * node + 1] -= least;
    rise_[node] += least;
    return least != 0;
  }

  std::size_t leaves_;
  std::vector<int> rise_;
};

// Operations that wait for a free point, by call. A node holds no less than the latest end
// (exclusive) under it.
class Waiting {
 public:
  explicit Waiting(std::size_t points) : leaves_(std::bit_ceil(points)), end_(2 * leaves_) {}

  void add(Index call, Index last) {
    end_[leaves_ + call] = last + 1;
    longest_ = std::max(longest_, last + 1 - call);
  }
  void close() {
    for (std::size_t node = leaves_; node-- > 1;) refresh(node);
  }

  // Removes those that contain one of these sorted points, and appends their calls. What was called
  // by one point and contains the next contains both, so each looks back only to the one before.
  void wake(std::span<const Index> points, std::vector<Index>& calls) {
    Index unseen = 0;
    for (const Index point : points) {
      const Index first = std::max(unseen, point + 1 - std::min(point + 1, longest_));
      unseen = point + 1;
      for (std::size_t left = leaves_ + first, right = leaves_ + unseen; left < right;
           left = (left + 1) / 2, right /= 2) {
        if (end_[left] * (left % 2) > point) wake(left, point, calls);
        if (end_[right - 1] * (right % 2) > point) wake(right - 1, point, calls);
      }
    }
  }

 private:
  void refresh(std::size_t node) { end_[node] = std::max(end_[2 * node], end_[2 * node + 1]); }

  void wake(std::size_t node, Index point, std::vector<Index>& calls) {
    if (node >= leaves_) {
      calls.push_back(static_cast<Index>(node - leaves_));
      end_[node] = 0;
      return;
    }
    if (end_[2 * node] > point) wake(2 * node, point, calls);
    if (end_[2 * node + 1] > point) wake(2 * node + 1, point, calls);
    refresh(node);
  }

  std::size_t leaves_;
  std::vector<Index> end_;
  Index longest_ = 0;
};

class FreePoints {
 public:
  explicit FreePoints(std::size_t points) : words_(points / 64 + 1) {}

  void add(Index point) { set(words_, point); }
  bool has(Index point) const { return test(words_, point); }

  // The first and the last point are always free, so both of these find one.
  Index from(Index point) const {
    std::size_t word = point / 64;
    Word bits = words_[word] & ~Word{0} << point % 64;
    while (bits == 0) bits = words_[++word];
    return static_cast<Index>(word * 64 + static_cast<std::size_t>(std::countr_zero(bits)));
  }
  Index up_to(Index point) const {
    std::size_t word = point / 64;
    Word bits = words_[word] & ~Word{0} >> (63 - point % 64);
    while (bits == 0) bits = words_[--word];
    return static_cast<Index>(word * 64 + 63 - static_cast<std::size_t>(std::countl_zero(bits)));
  }

 private:
  std::vector<Word> words_;
};

std::vector<int> cover_counts(std::span<const Stay> stays, Index points) {
  std::vector<int> counts(points);
  for (const Stay& stay : stays) {
    if (stay.out_call <= stay.in_last) continue;
    ++counts[stay.in_last + 1];
    --counts[stay.out_call];
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

// An element that has just been peeled off a run of covered points.
struct Bottom {
  Index run;  // The free point before it.
  Index deadline;
  Index pop;  // Its own, or a more urgent one of an element under it.

  auto operator<=>(const Bottom&) const = default;
};

// Throughout a run, one of its bottoms lies under whatever is pushed. It may be the last to go.
void note_blocked(std::vector<Bottom>& bottoms, std::span<const Index> freed,
                  std::vector<Index>& blocked_at) {
  std::ranges::sort(bottoms);
  for (const Index point : freed) {
    blocked_at[point] = std::prev(std::ranges::lower_bound(bottoms, point, {}, &Bottom::run))->pop;
  }
}

}  // namespace

Decision order_stack(const Task& task, std::span<const Stay> stays, std::span<const Index> empties,
                     std::vector<Index>* blocked_at) {
  using Phase = Placement::Phase;
  const Index never_point = task.size();
  Placement placement(never_point);
  Waiting waiting(never_point + 1);
  std::vector<Index> stay_at(never_point);        // By call, for the operations that wait.
  std::vector<std::uint8_t> waits(stays.size());  // How many of its two operations do.
  for (Index i = 0; i < stays.size(); ++i) {
    const Stay& stay = stays[i];
    // A push and a pop that overlap can be put side by side, where they disturb nothing.
    if (stay.out_call <= stay.in_last) {
      placement.place(stay.in, stay.out_call, Phase::instant, 2 * i);
      placement.place(stay.out, stay.out_call, Phase::instant, 2 * i + 1);
      continue;
    }
    for (const auto& [call, last] :
         {std::pair(stay.in, stay.in_last), {stay.out_call, stay.out_last}}) {
      if (last == never_point) continue;
      waiting.add(call, last);
      stay_at[call] = i;
      ++waits[i];
    }
  }
  waiting.close();

  Cover cover(cover_counts(stays, never_point + 1));
  FreePoints free(never_point + 1);
  std::vector<Index> freed, woken;
  cover.collect(freed);
  for (const Index point : freed) free.add(point);
  for (const Index op : empties) {
    if (free.from(op) > task.last[op]) return violated_by_cover(stays, op, task.last[op], {op});
    placement.place(op, free.from(op), Phase::instant, none);
  }

  std::vector<Bottom> bottoms;
  for (Index peeled = 0; !freed.empty();) {
    woken.clear();
    bottoms.clear();
    waiting.wake(freed, woken);
    for (const Index call : woken) {
      if (--waits[stay_at[call]] > 0) continue;
      const Stay& stay = stays[stay_at[call]];
      const Index in_point = free.up_to(stay.in_last);
      const Index out_point = free.from(stay.out_call);
      placement.place(stay.in, in_point, Phase::insertion, ++peeled);
      placement.place(stay.out, out_point, Phase::removal, none - peeled);
      if (blocked_at) {
        const Index own = stay.out_last == never_point ? none : stay.out;
        const Index pop =
            std::min({own, (*blocked_at)[in_point], (*blocked_at)[out_point]}, Sooner{task});
        bottoms.push_back({in_point, deadline_of(task, pop), pop});
      }
      cover.lower(stay.in_last + 1, stay.out_call);
    }
    freed.clear();
    cover.collect(freed);
    for (const Index point : freed) free.add(point);
    if (blocked_at) note_blocked(bottoms, freed, *blocked_at);
  }

  // In a run of covered points, no element of those that cover it can be at the bottom.
  for (Index point = 0; point < never_point; ++point) {
    if (free.has(point)) continue;
    std::vector<Stay> left;
    for (Index i = 0; i < stays.size(); ++i) {
      if (waits[i] > 0) left.push_back(stays[i]);
    }
    return violated_by_cover(left, point, free.from(point) - 1, {});
  }
  return placement.decision();
}

}  // namespace seriatim::checking
