#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// One execution graph fixes only a partial order on the calls and returns of its operations,
// whereas `check` needs a time for each. These give the few timings that decide the question for
// all.
namespace seriatim::objects {

inline constexpr std::size_t most_operations = 30;

constexpr std::size_t call_event(std::size_t operation) { return 2 * operation; }
constexpr std::size_t return_event(std::size_t operation) { return 2 * operation + 1; }

// For each event, a bit for each event that must come before it.
using EventOrder = std::vector<std::uint64_t>;

// Every event once, in the order in which they happen.
using Timing = std::vector<std::size_t>;

// If all of these are linearizable, so is every timing that respects the order.
std::vector<Timing> strictest_timings(const EventOrder& order);

// One of these is linearizable exactly if the operations have a legal sequence in which each
// follows all whose return is before its call in the order. The order must be transitive.
std::vector<Timing> loosest_timings(const EventOrder& order);

}  // namespace seriatim::objects
