#pragma once

#include <span>
#include <vector>

#include "explore/graph.hpp"

namespace seriatim::exploration {

// The graph's events in an order for people to read. It switches threads as seldom as it can, and
// each read sees the latest write before it unless no order allows that. `pairs` holds more
// constraints: an event, then one that should come after it. The thread `last` goes last, if that
// costs nothing.
std::vector<Position> interleaving_of(const Graph& graph, std::span<const Position> pairs,
                                      ThreadId last);

}  // namespace seriatim::exploration
