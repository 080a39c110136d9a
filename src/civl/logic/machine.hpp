#pragma once

#include "civl/layers/layout.hpp"
#include "civl/logic/permissions.hpp"
#include "civl/logic/state.hpp"

namespace seriatim::civl {

// Something that must be true, and how to say so.
struct Claim {
  Span span;
  Term condition = nullptr;
  const Expr* written = nullptr;              // Null if a statement implies it.
  std::shared_ptr<const State> context = {};  // In which `written` is read.
};

// One run of an atomic step, in terms of the state before it and of the choices that it makes.
struct Effect {
  std::vector<Claim> gate;        // Each must hold whatever is chosen.
  std::vector<Claim> assertions;  // Those of the body, if the gate is written apart.
  Term enabled = nullptr;         // What it assumes. If no choice satisfies that, it blocks.
  Store after;
  VariableSet written;
  TermList inputs;
  TermList outputs;
  TermList choices;
  TermList hints;
};

// Symbolic execution of what no other thread can interrupt: simple statements and atomic actions.
class Machine {
 public:
  using OnClaim = std::function<void(State&, const Claim&)>;

  Machine(const Layout& laid_out, smt::Terms& term_table)
      : layout(laid_out),
        terms(term_table),
        encoder(laid_out.program, term_table),
        paths(term_table),
        permissions(laid_out, term_table, encoder) {}

  // machine.cpp
  State start(const Store& globals, Values locals = {});
  void assume(State& state, Term fact) { state.facts = paths.add(state.facts, fact); }
  Term value(const Expr& expr, const State& state) { return encoder.encode(expr, state.scope()); }
  // The clause's condition. Its hints join the facts of `into`.
  Term condition(const Clause& clause, const State& context, State& into);
  void set(State& state, const Variable* variable, Term value, Span step);
  void havoc(State& state, const Variable* variable, Span step);
  TermList fresh(const std::vector<Variable*>& variables, const TypeList& types = {});
  // Any simple statement but a yield, or a call to something other than an action or a primitive.
  void execute(const Statement& statement, State& state, const OnClaim& on_claim);
  // The state in which each successor of the block starts.
  std::vector<State> branch(const Block& block, State state);
  void decide(State& state, Term decision);
  void merge(std::optional<State>& arrived, State other) {
    civl::merge(terms, paths, arrived, std::move(other));
  }

  // effect.cpp
  Effect effect_of(const Procedure& action, const TermList& inputs, const Store& before);
  // Of one of the paper's steps. Its outputs are the locals that it sets, or its condition.
  Effect effect_of(const Command& step, const State& before);
  // That the gate holds, whatever is chosen.
  Term gate_of(const Effect& effect);
  // Takes the step. From here on its gate is known to have held.
  void perform(const Effect& effect, State& state, Span step);
  // The effect of a call whose callee is seen as `action`, which may lack some of its parameters.
  Effect effect_of_call(const Call& call, const Procedure& action, const State& state);
  void receive_results(const Call& call, const Effect& effect, State& state);

  const Layout& layout;
  smt::Terms& terms;
  Encoder encoder;
  Paths paths;
  Permissions permissions;

 private:
  Term choose(Term constant);
  void assign(State& state, const State& before, const Expr& target, Term value, Span step);
  void unpack(const Statement& statement, State& state, const OnClaim& on_claim);
  void check_path(const Expr& path, State& state, const OnClaim& on_claim);
  void call_in_line(const Call& call, State& state, const OnClaim& on_claim);
  void run_body(const Procedure& code, const TermList& inputs, State& state,
                const OnClaim& on_claim);
  Effect record(State state, const std::function<TermList(State&, const OnClaim&)>& run);

  TermList choices_;
};

Values values_for(const std::vector<Variable*>& variables, const TermList& values);
TermList values_of(const std::vector<Variable*>& variables, const Values& values);

}  // namespace seriatim::civl
