#pragma once

#include <span>
#include <vector>

#include "check/collection.hpp"

// What the monitors of the four collections share. An element is surely inside at the points that
// lie strictly between its insertion's last and its removal's call: it covers them.
namespace seriatim::checking {

// Builds an order from the points at which operations take effect.
class Placement {
 public:
  // At one point, operations go by phase and then by rank.
  enum class Phase : Index { removal, instant, insertion };

  explicit Placement(Index never_point) : never_(never_point) {}

  void place(Index op, Index point, Phase phase, Index rank);
  Decision decision() const;

 private:
  struct Entry {
    Phase phase;
    Index rank;
    Index op;
  };

  Index never_;
  std::vector<Index> points_;
  std::vector<Entry> entries_;
};

// A violation made of `ops` and of the fewest stays that cover [from, to] between them.
Decision violated_by_cover(std::span<const Stay> stays, Index from, Index to,
                           std::vector<Index> ops);

Decision order_queue(const Task& task, std::span<const Stay> stays, std::span<const Index> empties);
// `blocked_at` gets, for each point, a pop that whatever is pushed there must be gone by the end
// of.
Decision order_stack(const Task& task, std::span<const Stay> stays, std::span<const Index> empties,
                     std::vector<Index>* blocked_at = nullptr);
Decision order_heap(const Task& task, std::span<const Stay> stays, std::span<const Index> empties,
                    bool smallest_first);

// No removal returned the elements of `pushes` or `insertions`, which are required and come by
// return. For each, these give a required removal that it must be gone before, or `none`.
// `blocked_at` or `order` is what the monitor found when any unfinished removal may take them all.
std::vector<Index> blocked_in_stack(const Task& task, std::vector<Index> blocked_at,
                                    std::span<const Index> empties, std::span<const Index> pushes);
std::vector<Index> blocked_in_heap(const Collection& collection, const Task& task,
                                   std::span<const Index> order, std::span<const Index> insertions);

inline Index deadline_of(const Task& task, Index removal) {
  return removal == none ? none : task.last[removal];
}

// Compares removals by return. `none` stands for no removal, which never has to happen.
struct Sooner {
  const Task& task;

  bool operator()(Index a, Index b) const { return deadline_of(task, a) < deadline_of(task, b); }
};

}  // namespace seriatim::checking
