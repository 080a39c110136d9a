#pragma once

#include <span>

#include "check/meter.hpp"
#include "check/task.hpp"

// A plain replay against the model and the history's own times. It shares nothing with the search
// or the monitors, so a mistake of theirs cannot become a wrong `holds`.
namespace seriatim::checking {

// How much of the order is legal, and respects real time among its own operations.
std::size_t legal_length(const Subject& subject, std::span<const Index> order, Meter& meter);

// Whether `order` is a linearization of `operations`. Both hold places in the history. `marks` has
// room for each operation of the history; calls that run together may share it if their
// operations differ.
bool is_linearization(const Subject& subject, std::span<const Index> operations,
                      std::span<const Index> order, std::span<std::uint8_t> marks, Meter& meter);

}  // namespace seriatim::checking
