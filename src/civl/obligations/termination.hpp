#pragma once

#include <deque>

#include "civl/obligations/obligation.hpp"

namespace seriatim::civl {

// Reduction moves a fragment's later steps back to its non-mover. If they may never happen, other
// threads see the half-done fragment for ever. A hazard is a place where that might be.
struct Hazard {
  // One way to dismiss it: all the obligations hold, and the callee, if there is one, finishes.
  struct Remedy {
    Ledger ledger;
    const Procedure* callee = nullptr;
  };

  Span where;
  std::string doubt;  // "this loop may not end"
  std::deque<Remedy> remedies = {};
  bool is_definition = false;  // Then it is no place in the code, but a recursive function.
};

class Termination {
 public:
  using Prover = std::function<bool(const std::vector<Obligation>&)>;

  // A hazard in a procedure that is known by its contract matters only if a caller needs it to
  // finish.
  Hazard& add(const Procedure* only_for_callers_of, Span where, std::string doubt);
  // One for all the procedures that call each other, with a remedy for each measure to be tried.
  Hazard& recursion(const std::vector<const Procedure*>& group, std::size_t measures);

  // The hazards that matter and have no remedy. A call gives way to the hazards in its callee.
  std::vector<const Hazard*> unresolved(const Prover& holds);

 private:
  bool is_dismissed(const Hazard& hazard, const Prover& holds);
  void blame(const Hazard& hazard, const Prover& holds, std::vector<const Hazard*>& into);

  std::deque<Hazard> hazards_;
  std::map<const Procedure*, std::vector<Hazard*>>
      by_procedure_;  // Under null, those that always matter.
  std::map<const Procedure*, Hazard*> recursions_;
  std::set<const Hazard*> visited_;
};

// A quantity that may fall on each round: one side of a comparison less the other.
struct Gap {
  const Expr* high;
  const Expr* low;
};

// From the conditions that decide whether control stays in the blocks.
std::vector<Gap> gaps_in(const FlowGraph& graph, const std::vector<int>& blocks, bool only_exits);
Term value_of(Machine& machine, Gap gap, const State& state);

// That the measure is lexicographically less, in an order with no infinite descent.
Term falls(smt::Terms& terms, const TermList& before, const TermList& after);

}  // namespace seriatim::civl
