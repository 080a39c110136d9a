#pragma once

#include "civl/obligations/claims.hpp"
#include "civl/obligations/proof.hpp"
#include "civl/obligations/refinement.hpp"

namespace seriatim::civl {

// Sequential correctness of one body at one layer. A yield forgets all about the globals but what
// its predicate says. The one symbolic run also hands each fragment to the checks of
// non-interference and refinement, and each place where it might stop to that of termination.
class Sequential {
 public:
  // `host` is the layer that the body's annotations belong to. If it is not run `as_thread`, it is
  // part of its callers' fragments, and they know it by its contract.
  Sequential(Machine& machine, Proof& proof, NonInterference* interference,
             const Procedure& procedure, int host, int layer, bool as_thread);

  void check();

 private:
  // What was so at the head of a loop.
  struct Head {
    State state;
    bool is_cut = false;  // Whether a fragment ends there.
    Hazard* hazard = nullptr;
    std::vector<Gap> gaps = {};
  };

  // sequential.cpp
  State enter();
  void run(const Command& command, State& state);
  void run_simple(const Command& command, State& state);
  void yield(const Command& command, State& state);
  void leave(const Block& block, State& state);
  void require_clause(const Clause& clause, int host, Check check, const State& context,
                      State& state, const Occasion& occasion);
  void assume_clause(const Clause& clause, int host, const State& context,
                     const State& for_arguments, State& state);
  void rely_on(const void* key, const Procedure& owner, const std::vector<const Clause*>& clauses,
               VariableSet held);
  void assume_linearity(State& state, const VariableSet& held);
  void begin_fragment(State& state, const VariableSet& held);
  void end_fragment(State& state, const VariableSet& held, Span where, Ledger& ledger,
                    bool returns = false);
  void refine(State& state, Span where, Ledger& ledger, bool returns);
  void demand(Refinement::Demand demand, Term goal, const State& state, Span where, Ledger& ledger);
  void commit(State& state) const { state.fragment.committed = terms_.boolean(true); }
  Hazard* add_hazard(const State& stuck, const VariableSet& held, Span where, std::string doubt);

  // sequential_roots.cpp
  Term start_unchecked(State& state, Term gate);
  void start_late(State& state);
  Conjecture& conjecture(Span where, std::string what);

  // sequential_calls.cpp
  void call(const Command& command, State& state);
  void call_directly(const Command& command, const Call& call, const CallView& seen, State& state);
  void require_entry(const Call& call, const CallView& seen, State& state);
  void require_gate(const Effect& effect, const Call& call, State& state, Term premise);
  void note_trust(const Call& call, const Facts* before, const Facts* after);
  State require_precondition(const Call& call, State& state);
  void call_by_contract(const Command& command, const Call& call, const CallView& seen,
                        State& state);
  void require_descent(const Call& call, const State& callee, State& state);
  void spawn(const Call& call, State& state);
  void call_yielding(const Command& command, const std::vector<const Call*>& arms,
                     const VariableSet& held, State& state);
  void take_effect_within(const Command& command, const Call& call, State& state);
  void assume_postcondition(const Call& call, State callee, State& state);
  int host_of(const Procedure& callee) const {
    return layout_.is_helper(callee) ? host_ : callee.layer;
  }

  // sequential_loops.cpp
  void require_invariants(const Loop& loop, const Occasion& occasion, State& state);
  void enter_loop(int index, State& state);
  void close_loop(int index, const Block& from, State& state);
  std::vector<Expr*> measure_at_layer(const std::vector<const Measure*>& measures) const;

  Machine& machine_;
  const Layout& layout_;
  smt::Terms& terms_;
  Proof& proof_;
  Ledger& ledger_;
  NonInterference* interference_;
  const Procedure& procedure_;
  const FlowGraph& graph_;
  int host_;
  int layer_;
  bool as_thread_;
  // In Boogie's notation only refinement may assume the action's gate. Such facts, and such
  // obligations, are conditional on this.
  Term refining_;
  std::optional<Refinement> refinement_;
  Holdings inputs_;  // In the paper's notation, the permissions that the action is given.
  State entry_;
  std::map<int, Head> heads_;
};

}  // namespace seriatim::civl
