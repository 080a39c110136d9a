#pragma once

#include "civl/obligations/termination.hpp"

namespace seriatim::civl {

// Adds a hazard for each recursive function whose value might be defined by itself.
void check_definitions(Machine& machine, Termination& termination);

}  // namespace seriatim::civl
