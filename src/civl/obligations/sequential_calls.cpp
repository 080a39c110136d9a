#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "civl/layers/linearity.hpp"
#include "civl/obligations/sequential.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using Kind = CallView::Kind;

Occasion at(const Call& call) {
  return {.situation = fmt::format("at this call to `{}`", call.name.text),
          .place = call.span,
          .leads = true};
}

// Those that hold their permissions while the arms from `next` on have yet to run.
VariableSet held_before_arm(const Command& command, const Call* next) {
  VariableSet held = command.held_after;
  for (const Call* end = std::to_address(command.statement->calls.end()); next != end; ++next) {
    for (const Expr* result : next->results) held.erase(result->variable);
    for (const Expr* argument : next->arguments) {
      if (argument->variable && !command.held_before.contains(argument->variable))
        held.erase(argument->variable);
    }
  }
  return held;
}

}  // namespace

// Arms may run in any order. The written order stands for the others, by commutativity, only if no
// arm needs an earlier one that cannot move left to have run first.
void Sequential::call(const Command& command, State& state) {
  const Statement& statement = *command.statement;
  std::vector<const Call*> yielding;
  std::vector<State> overtaken;
  const auto yield_before = [&](const Call* next) {
    if (yielding.empty()) return;
    const bool more_follow = next != std::to_address(statement.calls.end());
    if (more_follow && std::ranges::any_of(yielding, [](const Call* arm) {
          return arm->callee->kind == Procedure::Kind::concurrent;
        })) {
      State meanwhile = state;
      meanwhile.globals = machine_.encoder.any_store();
      for (const Call* arm : yielding) {
        if (arm->callee->kind != Procedure::Kind::invariant) continue;
        for (const Claim& claim : claims_of(machine_, *arm, meanwhile, state, meanwhile))
          machine_.assume(meanwhile, claim.condition);
      }
      overtaken.push_back(std::move(meanwhile));
    }
    call_yielding(command, std::exchange(yielding, {}), held_before_arm(command, next), state);
  };
  for (const Call& arm : statement.calls) {
    const CallView seen = layout_.view(statement, arm, layer_);
    if (seen.kind == Kind::nothing) continue;
    if (seen.kind == Kind::invariant || seen.kind == Kind::yielding) {
      yielding.push_back(&arm);
      continue;
    }
    yield_before(&arm);
    for (State earlier : overtaken) require_entry(arm, seen, earlier);
    if (!moves_left(seen.mover) && &arm != &statement.calls.back()) overtaken.push_back(state);
    call_directly(command, arm, seen, state);
  }
  yield_before(std::to_address(statement.calls.end()));
}

void Sequential::require_entry(const Call& call, const CallView& seen, State& state) {
  if (seen.kind == Kind::contract) require_precondition(call, state);
  if (seen.action && layer_ == host_)
    require_gate(machine_.effect_of_call(call, *seen.action, state), call, state, refining_);
}

void Sequential::require_gate(const Effect& effect, const Call& call, State& state, Term premise) {
  state.facts = machine_.paths.add(state.facts, effect.hints);
  for (const Claim& claim : effect.gate)
    require(machine_, ledger_, Check::gate, state, claim, at(call), premise);
}

void Sequential::call_directly(const Command& command, const Call& call, const CallView& seen,
                               State& state) {
  const Procedure& callee = *call.callee;
  if (seen.kind == Kind::spawn) return spawn(call, state);
  // Ghost code is gone at the next layer, so this one must check it.
  const Term premise = layer_ == host_ ? refining_ : nullptr;
  if (is_primitive(callee)) {
    return machine_.execute(*command.statement, state, [&](State& reached, const Claim& claim) {
      require(machine_, ledger_, Check::gate, reached, claim, {}, premise);
      machine_.assume(reached, claim.condition);
    });
  }
  if (seen.kind != Kind::action && callee.kind != Procedure::Kind::action)
    return call_by_contract(command, call, seen, state);
  const Procedure* action = seen.kind == Kind::ghost ? &callee : seen.action;
  if (!action) return machine_.receive_results(call, {}, state);

  const Effect effect = machine_.effect_of_call(call, *action, state);
  const State context = machine_.start(state.globals, values_for(action->inputs, effect.inputs));
  for (const Clause& clause : action->requirements)
    require_clause(clause, host_, Check::precondition, context, state, at(call));
  if (layer_ == host_ || seen.kind == Kind::ghost) require_gate(effect, call, state, premise);
  machine_.assume(state, machine_.gate_of(effect));
  const Facts* before = state.facts;
  machine_.perform(effect, state,
                   command.statement->calls.size() > 1 ? call.span : command.statement->span);
  machine_.receive_results(call, effect, state);
  if (!moves_right(seen.mover) && (!effect.written.empty() || layout_[&callee].starts_dependant))
    commit(state);
  if (!layout_.paper()) return;
  if (!call.results.empty()) assume_linearity(state, command.held_after);
  if (layer_ == host_) note_trust(call, before, state.facts);
}

// A postcondition that no state could meet here would pass for a call that never returns.
void Sequential::note_trust(const Call& call, const Facts* before, const Facts* after) {
  if (call.callee->has_body || call.callee->guarantees.empty()) return;
  auto premise = std::ranges::find(proof_.premises, call.span, &Premise::where);
  if (premise == proof_.premises.end()) {
    premise = proof_.premises.insert(
        premise, {.where = call.span,
                  .what = fmt::format("at this call, the specification of `{}`", call.name.text),
                  .formula = terms_.boolean(false),
                  .context = terms_.boolean(false)});
  }
  premise->formula = terms_.any({premise->formula, machine_.paths.since(nullptr, after)});
  premise->context = terms_.any({premise->context, machine_.paths.since(nullptr, before)});
}

State Sequential::require_precondition(const Call& call, State& state) {
  const State callee = context_of(call, machine_.encoder.encode(call.arguments, state.scope()),
                                  state, layout_.program);
  for (const Clause& clause : call.callee->requirements) {
    if (call.callee->kind == Procedure::Kind::concurrent) {
      require_clause(clause, host_of(*call.callee), Check::precondition, callee, state, at(call));
    } else if (!clause.free) {
      require(machine_, ledger_, Check::precondition, state,
              claim_of(machine_, clause, callee, state), at(call));
    }
  }
  return callee;
}

// `callee` has the inputs, and the state at the call as its `old`.
void Sequential::assume_postcondition(const Call& call, State callee, State& state) {
  const Procedure& procedure = *call.callee;
  const TermList outputs = machine_.fresh(procedure.outputs, callee.types);
  callee.locals.merge(values_for(procedure.outputs, outputs));
  callee.globals = state.globals;
  const bool has_yielded = layout_.paper() && procedure.action;
  if (has_yielded) callee.olds = {machine_.encoder.any_store()};
  std::vector<const Clause*> relied_on;
  for (const Clause& clause : procedure.guarantees) {
    if (procedure.kind != Procedure::Kind::concurrent) {
      machine_.assume(state, machine_.condition(clause, callee, state));
    } else if (!has_yielded || layout_.is_exported(procedure, clause)) {
      assume_clause(clause, host_of(procedure), callee, callee, state);
      if (layout_.role(clause, host_of(procedure), layer_) != Role::ignored)
        relied_on.push_back(&clause);
    }
  }
  if (has_yielded)
    rely_on(&procedure.guarantees, procedure, relied_on,
            parameters_held(layout_, procedure, held_on_exit));
  for (std::size_t i = 0; i < outputs.size(); ++i)
    machine_.set(state, call.results[i]->variable, outputs[i], call.span);
}

void Sequential::call_by_contract(const Command& command, const Call& call, const CallView& seen,
                                  State& state) {
  const Procedure& callee = *call.callee;
  const State context = require_precondition(call, state);
  // The fragment that crosses into a recursive helper is checked in two pieces, which is stricter.
  if (seen.kind == Kind::helper && layer_ <= layout_[&callee].yields_up_to) {
    end_fragment(state, command.held_before, call.span, ledger_);
    state.globals = machine_.encoder.any_store();
    assume_postcondition(call, context, state);
    begin_fragment(state, command.held_after);
    return commit(state);
  }
  if (layout_.recursion->together(&procedure_, &callee) && !as_thread_)
    require_descent(call, context, state);

  const State before = state;
  for (const Variable* global : layout_[&callee].writes) machine_.havoc(state, global, call.span);
  const bool commits = seen.kind == Kind::helper || !moves_right(seen.mover);
  if (commits) commit(state);
  Hazard* hazard = nullptr;
  if (callee.is_pure && callee.has_body) {
    // The real program goes on whether or not ghost code ends.
    hazard = &proof_.termination.add(layer_ == no_layer ? &procedure_ : nullptr, call.span, {});
  } else if (callee.has_body && seen.mover != Mover::right) {
    hazard = add_hazard(commits ? state : before, {}, call.span, {});
  } else if (is_builtin(callee, "Assume")) {
    add_hazard(state, command.held_before, call.span, "this assumption may block");
  }
  if (hazard) hazard->remedies.emplace_back().callee = &callee;
  assume_postcondition(call, context, state);
}

// With no written measure, each gap that the body tests is tried, and then each integer input.
void Sequential::require_descent(const Call& call, const State& callee, State& state) {
  const auto measure_of = [&](const Procedure& procedure) {
    std::vector<const Measure*> measures;
    for (const Measure& measure : procedure.measures) measures.push_back(&measure);
    return measure_at_layer(measures);
  };
  const std::vector<const Procedure*>& group = layout_.recursion->component_of(&procedure_);
  if (std::ranges::none_of(group,
                           [&](const Procedure* member) { return measure_of(*member).empty(); })) {
    const TermList before = machine_.encoder.encode(measure_of(procedure_), entry_.scope());
    const Term descends =
        falls(terms_, before, machine_.encoder.encode(measure_of(*call.callee), callee.scope()));
    if (layer_ != host_) return;
    if (Obligation* open = ledger_.add(Check::termination, call.span, state.facts, descends)) {
      open->explain = [&call] {
        return Explanation{call.span,
                           "the measure may not fall, or may be negative, at this recursive call"};
      };
    }
    return;
  }
  std::vector<int> blocks(graph_.blocks.size());
  std::iota(blocks.begin(), blocks.end(), 0);
  const std::vector<Gap> gaps =
      group.size() == 1 ? gaps_in(graph_, blocks, false) : std::vector<Gap>{};
  const std::size_t inputs = std::ranges::min(group, {}, [](const Procedure* member) {
                               return member->inputs.size();
                             })->inputs.size();
  Hazard& hazard = proof_.termination.recursion(group, gaps.size() + inputs);
  for (std::size_t i = 0; i < hazard.remedies.size(); ++i) {
    const auto measure = [&](const Procedure& procedure, const State& at) {
      const Term value = i < gaps.size() ? value_of(machine_, gaps[i], at)
                                         : at.locals.at(procedure.inputs[i - gaps.size()]);
      return value->sort == terms_.integer_sort() ? TermList{value} : TermList{};
    };
    const TermList before = measure(procedure_, entry_);
    hazard.remedies[i].ledger.add(Check::termination, call.span, state.facts,
                                  falls(terms_, before, measure(*call.callee, callee)));
  }
}

void Sequential::spawn(const Call& call, State& state) {
  const Procedure& callee = *call.callee;
  commit(state);
  if (!layout_.paper()) return void(require_precondition(call, state));
  // The spawner may be gone at the layer that assumes the precondition, but what stays true at a
  // lower layer is true at that one too.
  const int host = std::min(host_, callee.has_body ? callee.layer : host_);
  const State context = context_of(call, machine_.encoder.encode(call.arguments, state.scope()),
                                   state, layout_.program);
  Predicate predicate{.owner = &callee, .held = parameters_held(layout_, callee, held_on_entry)};
  for (const Clause& clause : callee.requirements) {
    require_clause(clause, host, Check::precondition, context, state, at(call));
    if (layout_.role(clause, host, layer_) != Role::ignored) predicate.clauses.push_back(&clause);
  }
  if (callee.action && layer_ == host_) {
    require_gate(machine_.effect_of_call(call, *callee.action, state), call, state, nullptr);
    predicate.gated = callee.action;
  }
  interference_->add_predicate({&callee, host_}, predicate);
}

// To its own layer's refinement, a callee is its action, at some moment between two yields.
void Sequential::take_effect_within(const Command& command, const Call& call, State& state) {
  State within = state;
  const Store at_call = state.globals;
  within.facts = nullptr;
  within.globals = machine_.encoder.any_store();
  begin_fragment(within, command.held_before);
  const Effect effect = machine_.effect_of_call(call, *call.callee->action, within);
  const auto catch_up = [&] {
    state.facts = machine_.paths.add(state.facts, hints_since(nullptr, within.facts));
    machine_.assume(
        state, terms_.implies(refining_,
                              machine_.paths.since(nullptr, std::exchange(within.facts, nullptr))));
  };
  catch_up();
  require_gate(effect, call, state, refining_);
  machine_.assume(within, machine_.gate_of(effect));
  machine_.perform(effect, within, call.span);
  machine_.receive_results(call, effect, within);
  catch_up();
  within.facts = state.facts;
  refine(within, call.span, ledger_, false);
  state = std::move(within);
  state.globals = at_call;
}

void Sequential::call_yielding(const Command& command, const std::vector<const Call*>& arms,
                               const VariableSet& held, State& state) {
  std::vector<State> contexts;
  for (const Call* arm : arms) {
    const Procedure& callee = *arm->callee;
    if (callee.kind == Procedure::Kind::invariant) {
      for (const Claim& claim : claims_of(machine_, *arm, state, state, state))
        require(machine_, ledger_, Check::invariant, state, claim, at(*arm));
      contexts.push_back(state);
      continue;
    }
    contexts.push_back(require_precondition(*arm, state));
    std::vector<const Clause*> clauses;
    for (const Clause& clause : callee.requirements) {
      if (layout_.role(clause, callee.layer, layer_) != Role::ignored) clauses.push_back(&clause);
    }
    rely_on(&callee.requirements, callee, clauses, parameters_held(layout_, callee, held_on_entry));
  }
  end_fragment(state, command.held_before, command.statement->span, ledger_);

  const auto acting = std::ranges::find_if(arms, [&](const Call* arm) {
    return refinement_ && arm->callee->action && arm->callee->layer == layer_;
  });
  if (acting != arms.end()) take_effect_within(command, **acting, state);
  const Values given = state.locals;
  state.globals = machine_.encoder.any_store();
  for (std::size_t i = 0; i < arms.size(); ++i) {
    if (arms[i]->callee->kind != Procedure::Kind::invariant) {
      assume_postcondition(*arms[i], std::move(contexts[i]), state);
      continue;
    }
    for (const Claim& claim : claims_of(machine_, *arms[i], state, contexts[i], state))
      machine_.assume(state, claim.condition);
  }
  for (const Expr* result : acting == arms.end() ? std::vector<Expr*>{} : (*acting)->results) {
    machine_.assume(state, terms_.implies(refining_, terms_.equal(state.locals.at(result->variable),
                                                                  given.at(result->variable))));
  }
  begin_fragment(state, held);
  // Results that no action gave are a change that the next fragment answers for.
  if (refinement_) refinement_->recall_outputs(state, given);
}

}  // namespace seriatim::civl
