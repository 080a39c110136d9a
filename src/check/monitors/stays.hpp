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
Decision order_stack(const Task& task, std::span<const Stay> stays, std::span<const Index> empties);
Decision order_heap(const Task& task, std::span<const Stay> stays, std::span<const Index> empties,
                    bool smallest_first);

}  // namespace seriatim::checking
