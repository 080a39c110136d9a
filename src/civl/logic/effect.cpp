// An action has no loops, so one symbolic run gives both its transition and its gate, which is the
// weakest precondition of its assertions.
#include <utility>

#include "civl/logic/machine.hpp"
#include "civl/syntax/walk.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {

Effect Machine::record(State state, const std::function<TermList(State&, const OnClaim&)>& run) {
  Effect effect;
  choices_.clear();
  effect.outputs = run(state, [&](State& reached, Claim claim) {
    claim.condition = terms.implies(paths.since(nullptr, reached.facts), claim.condition);
    if (!claim.condition->is_true()) effect.gate.push_back(std::move(claim));
  });
  effect.enabled = paths.since(nullptr, state.facts);
  effect.hints = hints_since(nullptr, state.facts);
  effect.written = state.fragment.written();
  effect.after = std::move(state.globals);
  effect.choices = choices_;
  return effect;
}

Effect Machine::effect_of(const Procedure& action, const TermList& inputs, const Store& before) {
  std::vector<Claim> written_gate;
  Effect effect = record(start(before), [&](State& state, const OnClaim& on_claim) {
    state.locals = values_for(action.inputs, inputs);
    for (const Clause& clause : action.gate) {
      written_gate.push_back({clause.span, condition(clause, state, state), clause.condition,
                              std::make_shared<State>(state)});
    }
    run_body(action, inputs, state, on_claim);
    return values_of(action.outputs, state.locals);
  });
  effect.inputs = inputs;
  if (!written_gate.empty())
    effect.assertions = std::exchange(effect.gate, std::move(written_gate));
  return effect;
}

Effect Machine::effect_of(const Command& step, const State& before) {
  const Statement& statement = *step.statement;
  return record(before, [&](State& state, const OnClaim& on_claim) {
    if (step.kind == Command::Kind::read_guard) return TermList{value(*statement.guard, state)};
    execute(statement, state, on_claim);
    TermList outputs;
    for (const Variable* variable : assigned_by(statement)) {
      if (!variable->is_global()) outputs.push_back(state.locals[variable]);
    }
    return outputs;
  });
}

Term Machine::gate_of(const Effect& effect) {
  TermList parts;
  for (const Claim& claim : effect.gate)
    parts.push_back(
        terms.negation(smt::exists(terms, effect.choices, terms.negation(claim.condition))));
  return terms.all(parts);
}

void Machine::perform(const Effect& effect, State& state, Span step) {
  state.facts = paths.add(state.facts, effect.hints);
  assume(state, effect.enabled);
  for (const auto* claims : {&effect.gate, &effect.assertions}) {
    for (const Claim& claim : *claims) assume(state, claim.condition);
  }
  for (const Variable* global : effect.written) set(state, global, effect.after[global], step);
}

Effect Machine::effect_of_call(const Call& call, const Procedure& action, const State& state) {
  const Procedure& callee = *call.callee;
  TermList inputs;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (&action == &callee || is_visible(callee, *callee.inputs[i]))
      inputs.push_back(value(*call.arguments[i], state));
  }
  return effect_of(action, inputs, state.globals);
}

void Machine::receive_results(const Call& call, const Effect& effect, State& state) {
  const Procedure& callee = *call.callee;
  auto output = effect.outputs.begin();
  for (std::size_t i = 0; i < call.results.size(); ++i) {
    if (callee.kind == Procedure::Kind::action || is_visible(callee, *callee.outputs[i])) {
      set(state, call.results[i]->variable, *output++, call.span);
    } else {
      havoc(state, call.results[i]->variable, call.span);
    }
  }
}

}  // namespace seriatim::civl
