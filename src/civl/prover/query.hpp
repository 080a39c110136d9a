#pragma once

#include "civl/logic/machine.hpp"

namespace seriatim::civl {

// That some goal is false where its facts are true. Facts that several share are stated once.
// Unless it `is_whole`, lemmas are left out, and a quantifier with pools gives way to its
// instances.
Term some_goal_fails(Machine& machine, const std::vector<std::pair<const Facts*, Term>>& goals,
                     bool is_whole);

// Goals whose conjunction is the given one, and which may each be easier.
TermList split_goal(smt::Terms& terms, Term goal);

}  // namespace seriatim::civl
