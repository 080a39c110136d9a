#pragma once

#include "civl/obligations/non_interference.hpp"
#include "civl/obligations/steps.hpp"
#include "civl/obligations/termination.hpp"

namespace seriatim::civl {

// Something assumed as written, from which anything would follow if it were contradictory.
struct Premise {
  Span where;
  std::string what;  // "the precondition of `P`"
  Term formula;
  bool is_axioms = false;
};

// All that must be shown of a program.
struct Proof {
  Ledger ledger;
  Termination termination;
  std::vector<Premise> premises;
  // Explanations point into these.
  std::deque<NonInterference> interference;
  std::deque<Step> steps;
};

void gather_obligations(Machine& machine, Proof& proof);

}  // namespace seriatim::civl
