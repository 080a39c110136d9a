#pragma once

#include <vector>

#include "explore/graph.hpp"
#include "seriatim/explore_options.hpp"

namespace seriatim::exploration {

// An access that a thread is about to make, after its event `previous`.
struct Access {
  ThreadId thread;
  Position previous;
  LocationId location;
};

// The memory model. A new event has no successor in program order or reads-from, so the writes that
// it may read, or follow, are always the tail of coherence order. A *floor* is where that starts.
class Consistency {
 public:
  Consistency(const Graph& graph, MemoryModel model) : graph_(graph), model_(model) {}

  // What coherence alone allows.
  unsigned coherent_floor(const Access& access) const;
  // What the whole model allows, given the above.
  unsigned floor(const Access& access, bool seq_cst, unsigned coherent);

  // Adds to `view` all that precedes it in program order, reads-from, coherence and from-reads:
  // what comes earlier in every interleaving of the graph.
  void close_under_communication(View& view);

 private:
  // The highest ranks at a location that lead to the events of interest in RC11's psc relation.
  struct Targets {
    unsigned write;   // Of a write that is one of them, or happens before one that is a fence.
    unsigned access;  // Of any access that happens before one that is a fence.
  };

  unsigned interleaving_floor(const Access& access);
  unsigned latest_write_in(const View& view, const Location& location, unsigned known) const;
  Targets psc_targets(const Access& access, bool seq_cst);
  bool leads_to_target(Position position) const;
  void reach(Position position);
  void reach_through_other_locations(const Access& access);
  bool precedes_fence(Position position) const;

  const Graph& graph_;
  MemoryModel model_;

  // Scratch space.
  std::vector<unsigned> closed_up_to_;
  std::vector<Targets> targets_;
  std::vector<std::uint8_t> marks_;
  View reached_;        // Every seq_cst event in it is of interest.
  View fences_;         // Every seq_cst fence in it is.
  View before_fences_;  // What happens before a fence of interest.
};

}  // namespace seriatim::exploration
