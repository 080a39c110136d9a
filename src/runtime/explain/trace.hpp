#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/explain/recorder.hpp"

namespace seriatim::runtime {

// The innermost line of the user's own.
Place place_of(const Stack& stack, std::string label = {});
// "queue.cpp:12"
std::string brief(const Place& place);

// A row that is no event, such as a plain access. It follows its thread's event `after`.
struct ExtraRow {
  TraceRow row;
  Position after;
};

// Fills in the trace of the graph as it stands, with a note on each stale read. `endings` come
// last.
void add_trace(Problem& problem, const Graph& graph, Recorder& recorder,
               std::span<const Position> order, const std::vector<ExtraRow>& extras,
               const std::vector<TraceRow>& endings);

// If reads lead from one event to another but do not synchronise, names the orders that would make
// them.
std::string missing_order(const Graph& graph, Recorder& recorder, Position earlier, Position later);

}  // namespace seriatim::runtime
