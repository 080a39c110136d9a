#pragma once

#include <optional>
#include <span>
#include <vector>

#include "explore/consistency.hpp"
#include "explore/graph.hpp"
#include "explore/program.hpp"

namespace seriatim::exploration {

enum class Ending {
  complete,
  blocked,   // Redundant: a thread spins on a stale value, or an assumption failed.
  cut,       // A thread reached a limit.
  failed,    // The program has the details.
  deadlock,  // Every live thread waits.
  livelock,  // Every live thread waits or spins.
  diverged,  // The program did not repeat what it did before.
};

// A thread's next operation, ready to be given a slot and a variant.
struct Pending {
  const Operation& operation;
  Access access;
};

// What it takes to run an event again, and to notice that the program has gone another way.
struct Footprint {
  Step step;
  std::uint64_t place;
  std::uint64_t next_place;  // Of its thread's next operation.
  bool time_leaps;
  bool repeats;  // Its thread came back to an earlier state.
};

// A hash of an operation, without the values that it handles.
inline std::uint64_t place_of(const Operation& operation) {
  const std::uint64_t count = operation.accesses_memory() ? 0 : operation.operand;
  return (operation.pc * 0x9e3779b97f4a7c15 + operation.address) * 0xa0761d6478bd642f +
         (count << 8) + static_cast<unsigned>(operation.kind);
}

// A program and its graph, kept in step, and the checkpoints that take both back.
class Execution {
 public:
  Execution(Graph& graph, Program& program, const ExploreOptions& options);

  const Graph& graph() const { return graph_; }
  Program& program() { return program_; }
  Consistency& consistency() { return consistency_; }

  // Goes back to the latest checkpoint that has no more than `size` events.
  void rewind(std::size_t size);
  void save_if_worthwhile();

  // Whether the thread can take a step that reads the latest write.
  bool is_enabled(ThreadId thread);
  // Whether it will not be given another step, whatever the others do.
  bool is_stopped(ThreadId thread) const {
    const Event& last = graph_[graph_.last(thread)];
    return last.spin_start != 0 || std::max(last.idle_steps, last.stale_reads) >= loop_limit_;
  }
  Pending pending(ThreadId thread) {
    const Operation& operation = program_.next(thread);
    const bool locates = operation.accesses_memory() && !program_.failed;
    return {operation, {thread, graph_.last(thread), locates ? program_.locate(thread) : 0}};
  }

  // Calls `offer(slot, variant, claimed)` for each way to do the operation, the usual one first. It
  // is `claimed`, and so inconsistent, if it would update a write that another update has read.
  template <class Offer>
  void each_way(const Pending& pending, Offer offer);
  unsigned variants(const Pending& pending, Value found) const;

  // Whether a step decided in an earlier run makes sense for the operation. Fills in its blanks.
  bool fits(Step& step, const Pending& pending);
  void take(const Step& step, const Pending& pending);
  // Of the execution that has just ended, whose steps these are.
  void take_footprints(const Path& path, std::vector<Footprint>& footprints);
  // Goes on along an earlier run for as long as the program keeps to it, whatever values it now
  // has. The graph is then good only for rewinding. Returns a hash of what the steps do not show:
  // which of them changed plain memory, and the state of each thread where it had repeated itself.
  std::uint64_t retrace(std::span<const Footprint> footprints);

  // Whether the last step left its thread blocked on a read that no write will ever revisit.
  bool is_hopeless();
  // Forgets the iteration that the last thread has just spun, which leaves its state as it was.
  void forget_spin();
  // What to make of the execution, now that no thread is enabled.
  Ending conclude();

 private:
  struct Checkpoint {
    Position events;
    LocationId locations;
  };

  unsigned choices(const Pending& pending) const;

  Graph& graph_;
  Program& program_;
  Consistency consistency_;
  std::vector<Checkpoint> checkpoints_;
  unsigned loop_limit_;
};

// Never zero. Wide operands are left out, since they may hold padding.
inline std::uint16_t checksum_of(const Operation& operation) {
  const std::uint64_t operand = operation.size <= 4 ? operation.operand : 0;
  return ((operation.address ^ operation.pc << 20 ^ operand << 32) * 0x9e3779b97f4a7c15 >> 48) | 1;
}

template <class Offer>
void Execution::each_way(const Pending& pending, Offer offer) {
  const Operation& operation = pending.operation;
  if (!operation.accesses_memory()) {
    if (operation.kind == Kind::spawn) return offer(first_of(~graph_.threads()), 0, false);
    const unsigned count = operation.kind == Kind::choice ? choices(pending) : 1;
    for (unsigned number = 0; number < count; ++number) offer(number, 0, false);
    return;
  }

  const Location& location = graph_.location(pending.access.location);
  const unsigned last = location.last_slot();
  const unsigned coherent = last == 0 ? last : consistency_.coherent_floor(pending.access);
  std::optional<unsigned> floors[2];
  const auto is_allowed = [&](unsigned slot, bool seq_cst) {
    if (slot == last) return true;
    if (!floors[seq_cst]) floors[seq_cst] = consistency_.floor(pending.access, seq_cst, coherent);
    return slot >= *floors[seq_cst];
  };
  for (unsigned slot = last + 1; slot-- > coherent;) {
    const Value found = location.writes[slot].value;
    if (operation.waits_on(found)) continue;
    const unsigned count = variants(pending, found);
    for (unsigned variant = 0; variant < count; ++variant) {
      const bool writes = operation.writes(found, variant);
      if (writes && location.is_claimed(slot)) {
        if (operation.reads()) offer(slot, variant, true);
      } else if (is_allowed(slot, operation.order_when(writes) == Order::seq_cst)) {
        offer(slot, variant, false);
      }
    }
  }
}

inline unsigned Execution::variants(const Pending& pending, Value found) const {
  const Operation& operation = pending.operation;
  if (operation.arithmetic == Arithmetic::clear_any_bit) return found == 0 ? 1 : size_of(found);
  if (!operation.has(trait::weak) || found != operation.expected) return 1;
  // One spurious failure in a row.
  for (Position at = pending.access.previous; at != 0; at = graph_[at].previous) {
    const Event& earlier = graph_[at];
    if (earlier.operation.has(trait::weak) && earlier.operation.address == operation.address) {
      return earlier.variant == 0 ? 2 : 1;
    }
  }
  return 2;
}

}  // namespace seriatim::exploration
