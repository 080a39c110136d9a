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
  Term context = nullptr;  // If this is contradictory too, the premise is not to blame.
};

// A root starts when its precondition and its gate are true. If it then waits at a yield, each is
// still true afterwards only if no other thread can break it. That is guessed, and the guesses that
// fail are withdrawn, after Flanagan and Leino's Houdini (FME 2001).
struct Conjecture {
  const Procedure* root;
  Span where;
  std::string what;  // "the gate"
  Term stands;       // A switch.
  // For a part of the precondition, which may be one side of an equation.
  Expr condition = {};
  Clause clause = {};
};

// A switch is a constant whose value goes with each query, and may change between queries.
inline void set_switch(smt::Terms& terms, Term constant, bool value) {
  constant->symbol->axioms = {value ? constant : terms.negation(constant)};
}
inline bool is_on(Term constant) { return constant->symbol->axioms[0] == constant; }

// All that must be shown of a program.
struct Proof {
  Ledger ledger;
  Termination termination;
  std::vector<Premise> premises;
  std::deque<Conjecture> conjectures;
  // Explanations point into these.
  std::deque<NonInterference> interference;
  std::deque<Step> steps;
};

void gather_obligations(Machine& machine, Proof& proof);

}  // namespace seriatim::civl
