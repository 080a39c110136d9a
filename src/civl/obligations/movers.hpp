#pragma once

#include "civl/obligations/obligation.hpp"
#include "civl/obligations/steps.hpp"

namespace seriatim::civl {

// That each action's written gate covers its assertions, and that each mover is one: against every
// step that shares a layer with it, its own twin in another thread included. Explanations
// point into `steps`, which it fills.
void check_movers(Machine& machine, Ledger& ledger, std::deque<Step>& steps);

}  // namespace seriatim::civl
