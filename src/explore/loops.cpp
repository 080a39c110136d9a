#include "explore/loops.hpp"

#include <algorithm>
#include <vector>

namespace seriatim::exploration {

namespace {

// Longer iterations are left to the loop limit.
constexpr unsigned longest_iteration = 128;

// A loop that reads the clock may be waiting for a deadline. It spins only if it still repeats
// after time has leapt this often: the first leap may come between reading the clock and using the
// value.
constexpr unsigned leaps_needed = 2;

void each_in_iteration(const Graph& graph, ThreadId thread, auto action) {
  const Position start = graph[graph.last(thread)].spin_start;
  for (Position at = graph.last(thread); at >= start; at = graph[at].previous) action(at);
}

unsigned leaps_from(std::uint64_t shape, const Graph& graph) {
  unsigned leaps = 0;
  for (Position at = graph.size(); at != 0 && is_idle(graph[at]); at = graph[at].previous) {
    leaps += graph[at].leapt_from == shape;
    if (graph[at].operation.has(trait::after_effect)) break;
  }
  return leaps;
}

}  // namespace

void detect_spin(Graph& graph, Program& program, const Operation& next) {
  Event& last = graph[graph.size()];
  std::uint8_t between = next.traits;
  Fingerprint now = {};
  bool locks = false;
  int held = 0;  // Locks, at that point of the thread's past, less those that it holds now.
  bool holds_briefly = false;
  unsigned length = 0;
  unsigned repeats = 0;
  for (Position at = graph.size(); at != 0 && ++length <= longest_iteration;) {
    const Event& event = graph[at];
    if (!is_idle(event) || (between & trait::after_effect)) return;
    locks |= changes_lock(event.operation.role);
    if (changes_lock(event.operation.role) && event.writes)
      held += takes_lock(event.operation.role) ? -1 : 1;
    holds_briefly |= held < 0;
    // Under a lock, another thread may have undone a write to a variable on this one's stack.
    const bool interrupted = length != graph.size() - at + 1U;
    if (locks && interrupted && (between & trait::after_stack_write) &&
        program.shares_stack(last.thread))
      return;

    if (event.operation.pc == next.pc && event.operation.address == next.address &&
        may_begin_iteration(event)) {
      if (now.exact == 0) program.take_fingerprint(last.thread, now);
      const bool reads_clock = (between & trait::after_clock) != 0;
      const bool is_same = reads_clock ? now.timeless == event.fingerprint.timeless
                                       : now.exact == event.fingerprint.exact;
      if (is_same && ++repeats == 1) last.repeat_start = at;
      // Stopped with a lock that it would let go, the thread would hide that others spin for ever
      // too. It goes on, to repeat itself where it holds fewer.
      if (is_same && (!locks || repeats > program.spare_iterations + holds_briefly)) {
        const std::uint64_t shape = reads_clock ? program.shape(last.thread) : 0;
        if (reads_clock && leaps_from(shape, graph) < leaps_needed) {
          program.let_time_pass(last.thread);
          last.leapt_from = shape;
        } else {
          last.spin_start = last.repeat_start;
        }
        return;
      }
    }
    between |= event.operation.traits;
    at = event.previous;
  }
}

bool spin_is_traceless(const Graph& graph, const Operation& next) {
  const Event& last = graph[graph.size()];
  std::uint8_t between = next.traits;
  for (Position at = graph.size(); at >= last.spin_start; --at) {
    const Event& event = graph[at];
    if (event.thread != last.thread || !(event.reads || event.writes || event.is_fence())) {
      return false;
    }
    if (at != last.spin_start) between |= event.operation.traits;
  }
  return !(between & (trait::after_new_access | trait::after_clock));
}

unsigned tries_failed_by_spins(const Graph& graph) {
  std::vector<bool> is_repeated(graph.size() + 1);
  std::vector<bool> is_spun_on(graph.location_count());
  for (Position end = 1; end <= graph.size(); ++end) {
    const Position start = graph[end].repeat_start;
    for (Position at = end; start != 0 && at >= start; at = graph[at].previous) {
      is_repeated[at] = true;
      if (graph[at].writes) is_spun_on[graph[at].location] = true;
    }
  }
  unsigned count = 0;
  for (Position at = 1; at <= graph.size(); ++at) {
    const Event& event = graph[at];
    count += changes_lock(event.operation.role) && !event.writes && !is_repeated[at] &&
             is_spun_on[event.location];
  }
  return count;
}

bool spin_for_ever(const Graph& graph, Program& program, ThreadSet spinning) {
  const auto is_in_iteration = [&](Position position) {
    const ThreadId thread = graph[position].thread;
    return (spinning & only(thread)) && position >= graph[graph.last(thread)].spin_start;
  };
  bool for_ever = true;
  std::vector<std::pair<std::uintptr_t, Value>> lock_states;
  for (ThreadSet rest = spinning; rest != 0; rest = without_first(rest)) {
    each_in_iteration(graph, first_of(rest), [&](Position position) {
      const Event& event = graph[position];
      if (event.writes && changes_lock(event.operation.role)) {
        lock_states.emplace_back(event.operation.address, event.operation.written(event.found, 0));
      }
      if (event.operation.kind == Kind::choice) {
        const Role role = event.operation.role;
        for_ever &= role == Role::timeout_choice || role == Role::delay_choice;
      }
      if (!event.reads) return;
      for_ever &= event.variant == 0;
      const std::vector<Write>& writes = graph.location(event.location).writes;
      for (unsigned slot = graph.index_of(event) + 1; slot < writes.size(); ++slot) {
        for_ever &= is_in_iteration(writes[slot].event);
      }
    });
    if (!for_ever) return false;
  }

  // A lock that a spinning thread takes and releases only seems to be held for good, unless it
  // always keeps a share of it.
  const auto is_released = [&](const Operation& operation) {
    return std::ranges::any_of(lock_states, [&](const auto& state) {
      return state.first == operation.address && operation.writes(state.second, 0);
    });
  };
  for (ThreadSet rest = program.live; rest != 0; rest = without_first(rest)) {
    const ThreadId thread = first_of(rest);
    if (!(spinning & only(thread))) {
      for_ever &= !is_released(program.next(thread));
      continue;
    }
    each_in_iteration(graph, thread, [&](Position position) {
      const Event& event = graph[position];
      for_ever &= !event.reads || event.writes || !is_released(event.operation);
    });
  }
  return for_ever;
}

}  // namespace seriatim::exploration
