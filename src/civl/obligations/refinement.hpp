#pragma once

#include "civl/obligations/obligation.hpp"

namespace seriatim::civl {

// That a body refines its action: on each path at most one fragment changes the state that the next
// layer sees, and it matches the action; if none does, some fragment matches; and outputs stay
// fixed after the match. A procedure with no action must change nothing that is visible.
class Refinement {
 public:
  enum class Demand { passes_gate, keeps_inputs, matches, acts_once, acts_at_all, leaves_loop };
  using Demands = std::vector<std::pair<Demand, Term>>;

  // What the action's gate lets the body assume holds only if `premise` does. Unless `gate_lasts`,
  // nobody keeps the gate true, and the body must show that it is as it takes effect.
  Refinement(Machine& machine, const Procedure& procedure, const Values& locals, int layer,
             Term premise, Term gate_lasts);

  void start(State& state) const;
  void begin_fragment(State& state) const;
  // Counts the outputs as having had these values when the fragment began.
  void recall_outputs(State& state, const Values& locals) const {
    state.fragment.outputs = values_of(outputs_, locals);
  }
  // What must be true as the fragment ends. The state records whether it took effect.
  // `has_inputs` is whether the fragment began with the permissions that the action is given.
  Demands end_fragment(State& state, bool returns, Term has_inputs) const;
  // A loop's head stands for every iteration: in none that comes back may the action take effect.
  void enter_loop(State& head, const State& entry) const;
  Term leaves_loop(const State& head, const State& back_edge) const;

  Explanation explain(Demand demand, const State& state, Span where) const;

 private:
  VariableSet visible(VariableSet globals) const;
  Term same_outputs(const TermList& earlier, const State& state) const;

  Machine* machine_;
  const Procedure* procedure_;
  int layer_;
  Term premise_;
  Term gate_lasts_;
  TermList inputs_;
  std::vector<Variable*> outputs_;
};

// That an action which refines another fails only where that one may, and does only what it allows.
void check_action_refinement(Machine& machine, const Procedure& action, Ledger& ledger);

}  // namespace seriatim::civl
