#pragma once

#include <vector>

#include "explore/execution.hpp"
#include "explore/frontier.hpp"

namespace seriatim::exploration {

// Finds the graphs in which an earlier read takes its value from a new write.
class Revisits {
 public:
  Revisits(Execution& execution, Frontier& frontier)
      : execution_(execution), graph_(execution.graph()), frontier_(frontier) {}

  // Adds them to the frontier. `write` is not in the graph yet; if it is a store, its slot is
  // ignored.
  void add(const Step& write, const Pending& pending);

 private:
  void find_reads(LocationId location);
  bool is_maximal(const Event& event);
  void revisit(Position read, Step write, const Pending& pending);
  void open_without(Position read);

  const Step& step_at(Position position) const { return frontier_.path()[position - 1]; }
  bool survives(Position position, Position read) const {
    return position == 0 || step_at(position).stamp < step_at(read).stamp ||
           graph_.includes(causes_, position);
  }

  struct LatestCause {
    std::uint64_t valid_in_call = 0;
    unsigned slot = 0;
  };

  Execution& execution_;
  const Graph& graph_;
  Frontier& frontier_;
  View causes_;  // Of the new write.
  std::vector<Position> reads_;
  std::vector<LatestCause> latest_causes_;  // For each location.
  std::uint64_t call_ = 0;
};

}  // namespace seriatim::exploration
