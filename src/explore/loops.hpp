#pragma once

#include "explore/graph.hpp"
#include "explore/program.hpp"

// Spin loops. A thread *spins* when it comes back to a state that it was in, having changed nothing
// that another thread could see. Any execution that goes on from there is, but for that iteration,
// one that the search visits anyway, so the thread is left blocked.
namespace seriatim::exploration {

// Whether an event could be part of an iteration that changes nothing.
inline bool is_idle(const Event& event) { return event.idle_steps != 0; }

// An iteration that lets a lock go also takes it, and is seen to repeat from there.
inline bool may_begin_iteration(const Event& event) { return event.operation.role != Role::unlock; }

// If the thread of the graph's last event now spins, sets that event's `spin_start`.
void detect_spin(Graph& graph, Program& program, const Operation& next);

// Whether the iteration that the graph ends with told the race detector nothing new, so that the
// search loses nothing by forgetting it.
bool spin_is_traceless(const Graph& graph, const Operation& next);

// An iteration that takes and releases a lock changes nothing, yet it can make another thread's try
// at that lock fail. This counts the tries that may have failed so. The search misses nothing if
// the program allows as many spare iterations.
unsigned tries_failed_by_spins(const Graph& graph);

// Whether these spinning threads would go on for ever, even when each sees the latest writes, while
// the other live threads wait.
bool spin_for_ever(const Graph& graph, Program& program, ThreadSet spinning);

}  // namespace seriatim::exploration
