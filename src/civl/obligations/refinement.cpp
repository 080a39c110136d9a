#include "civl/obligations/refinement.hpp"

#include <fmt/core.h>

#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

bool is_visible_above(const Variable* global, int layer) {
  return global->layers.lowest <= layer && layer < global->layers.highest;
}

// That some run of the action ends in the state `after`, with those outputs. Its choices are tried
// first at the values of any locals with their names.
Term allows(Machine& machine, const Effect& effect, const TermList& outputs, const State& after,
            int layer) {
  smt::Terms& terms = machine.terms;
  TermList parts{effect.enabled};
  for (std::size_t i = 0; i < outputs.size(); ++i)
    parts.push_back(terms.equal(outputs[i], effect.outputs[i]));
  VariableSet changed = after.fragment.written();
  changed.insert(effect.written.begin(), effect.written.end());
  for (const Variable* global : changed) {
    if (is_visible_above(global, layer))
      parts.push_back(terms.equal(after.globals[global], effect.after[global]));
  }
  smt::Witnesses witnesses;
  for (Term choice : effect.choices) {
    for (auto [local, value] : after.locals) {
      if (local->name == choice->symbol->name && value->sort == choice->sort)
        witnesses[choice].push_back(value);
    }
  }
  return smt::exists(terms, effect.choices, terms.all(parts), witnesses);
}

void compare(Explanation& explanation, Machine& machine, const Procedure& action,
             const Effect& effect, const TermList& outputs, const State& after, int layer) {
  explanation.columns = {
      "before", "after",
      effect.choices.size() > action.outputs.size() ? "the action could give" : "the action gives"};
  add_variables(explanation, machine, "", action.inputs, {effect.inputs});
  VariableSet shown = after.fragment.written();
  shown.insert(effect.written.begin(), effect.written.end());
  std::erase_if(shown, [&](const Variable* global) { return !is_visible_above(global, layer); });
  add_globals(explanation, machine, shown, {after.fragment.start, after.globals, effect.after});
  add_variables(explanation, machine, "", action.outputs, {{}, outputs, effect.outputs});
  if (!effect.enabled->is_true() && !effect.enabled->has_quantifier)
    explanation.rows.push_back({"can run", {nullptr, nullptr, effect.enabled}});
  explanation.related.emplace_back(action.name.span, "the action");
}

}  // namespace

Refinement::Refinement(Machine& machine, const Procedure& procedure, const Values& locals,
                       int layer, Term premise, Term gate_lasts)
    : machine_(&machine),
      procedure_(&procedure),
      layer_(layer),
      premise_(premise),
      gate_lasts_(gate_lasts) {
  for (const Variable* input : procedure.inputs) {
    if (is_visible(procedure, *input)) inputs_.push_back(locals.at(input));
  }
  std::ranges::copy_if(procedure.outputs, std::back_inserter(outputs_),
                       [&](const Variable* output) { return is_visible(procedure, *output); });
}

VariableSet Refinement::visible(VariableSet globals) const {
  std::erase_if(globals, [&](const Variable* global) { return !is_visible_above(global, layer_); });
  return globals;
}

Term Refinement::same_outputs(const TermList& earlier, const State& state) const {
  TermList parts;
  for (std::size_t i = 0; i < outputs_.size(); ++i)
    parts.push_back(machine_->terms.equal(earlier[i], state.locals.at(outputs_[i])));
  return machine_->terms.all(parts);
}

void Refinement::start(State& state) const {
  state.took_effect = state.matched = machine_->terms.boolean(false);
}

// Until it takes effect, the action might fail at any moment, and then anything refines it.
void Refinement::begin_fragment(State& state) const {
  smt::Terms& terms = machine_->terms;
  recall_outputs(state, state.locals);
  if (!procedure_->action) return;
  const Effect effect = machine_->effect_of(*procedure_->action, inputs_, state.globals);
  state.facts = machine_->paths.add(state.facts, effect.hints);
  const Term pending = terms.all({premise_, gate_lasts_, terms.negation(state.took_effect)});
  for (Term part : smt::conjuncts_in(machine_->gate_of(effect)))
    machine_->assume(state, terms.implies(pending, part));
}

Refinement::Demands Refinement::end_fragment(State& state, bool returns, Term has_inputs) const {
  smt::Terms& terms = machine_->terms;
  TermList unchanged;
  for (const Variable* global : visible(state.fragment.written()))
    unchanged.push_back(terms.equal(state.globals[global], state.fragment.start[global]));
  const Term stutters = terms.all(unchanged);
  if (!procedure_->action) return {{Demand::matches, stutters}};

  const Effect effect = machine_->effect_of(*procedure_->action, inputs_, state.fragment.start);
  const Term matches = allows(*machine_, effect, values_of(outputs_, state.locals), state, layer_);
  const Term keeps_outputs = same_outputs(state.fragment.outputs, state);
  const Term passes =
      gate_lasts_->is_true() ? gate_lasts_ : terms.any({gate_lasts_, machine_->gate_of(effect)});
  Demands demands{
      {Demand::passes_gate, terms.any({state.took_effect, stutters, passes})},
      {Demand::keeps_inputs, terms.any({state.took_effect, stutters, has_inputs})},
      {Demand::matches, terms.any({state.took_effect, stutters, matches})},
      {Demand::acts_once, terms.implies(state.took_effect, terms.all({stutters, keeps_outputs}))}};
  state.took_effect = terms.any({state.took_effect, terms.negation(stutters)});
  state.matched = terms.any(
      {terms.all({matches, passes, has_inputs}), terms.all({state.matched, keeps_outputs})});
  if (returns)
    demands.emplace_back(Demand::acts_at_all, terms.any({state.took_effect, state.matched}));
  return demands;
}

void Refinement::enter_loop(State& head, const State& entry) const {
  const Term keeps_outputs = same_outputs(values_of(outputs_, entry.locals), head);
  machine_->assume(head, machine_->terms.implies(machine_->terms.all({premise_, head.took_effect}),
                                                 keeps_outputs));
  head.matched = machine_->terms.all({head.matched, keeps_outputs});
}

Term Refinement::leaves_loop(const State& head, const State& back_edge) const {
  return machine_->terms.implies(back_edge.took_effect, head.took_effect);
}

Explanation Refinement::explain(Demand demand, const State& state, Span where) const {
  constexpr const char* messages[] = {
      "`{}` can take effect when its gate is false",
      "`{}` can take effect after it has given away a linear input, which its action still holds",
      "`{}` changes visible state in a way that its action does not allow",
      "`{}` changes visible state or a result after its action has taken effect",
      "`{}` can return although no fragment has matched its action",
      "`{}` can take effect in an iteration of a loop that then goes round again"};
  const Procedure* action = procedure_->action;
  Explanation explanation{
      .where = where,
      .message = fmt::format(
          fmt::runtime(action ? messages[static_cast<int>(demand)]
                              : "`{}` has no action, but changes state that the next layer sees"),
          procedure_->name.text),
      .label = "the fragment ends here",
      .related = {{procedure_->name.span, "in this procedure"}}};
  const VariableSet changed = visible(state.fragment.written());
  add_steps(explanation, *machine_, state.fragment, changed);
  if (action) {
    compare(explanation, *machine_, *action,
            machine_->effect_of(*action, inputs_, state.fragment.start),
            values_of(outputs_, state.locals), state, layer_);
  } else {
    explanation.columns = {"before", "after"};
    add_globals(explanation, *machine_, changed, {state.fragment.start, state.globals});
  }
  return explanation;
}

void check_action_refinement(Machine& machine, const Procedure& action, Ledger& ledger) {
  const Procedure& refined = *action.action;
  const int layer = action.layers.highest;
  State state = machine.start(machine.encoder.any_store());
  const Effect own = machine.effect_of(action, machine.fresh(action.inputs), state.globals);
  const Effect allowed = machine.effect_of(refined, own.inputs, state.globals);
  state.facts = machine.paths.add(machine.paths.add(state.facts, own.hints), allowed.hints);
  machine.assume(state, machine.gate_of(allowed));
  ledger.start_group({&action});
  for (const Claim& claim : own.gate) {
    if (Obligation* open =
            ledger.add(Check::refinement, claim.span, state.facts, claim.condition)) {
      open->explain = [&, where = claim.span] {
        return Explanation{where, fmt::format("`{}` can fail where `{}`, which it refines, cannot",
                                              action.name.text, refined.name.text)};
      };
    }
  }
  machine.perform(own, state, action.name.span);
  if (Obligation* open = ledger.add(Check::refinement, action.name.span, state.facts,
                                    allows(machine, allowed, own.outputs, state, layer))) {
    open->explain = [&, state, allowed, layer, outputs = own.outputs] {
      Explanation explanation{action.name.span,
                              fmt::format("`{}` can do what `{}`, which it refines, does not allow",
                                          action.name.text, refined.name.text)};
      compare(explanation, machine, refined, allowed, outputs, state, layer);
      return explanation;
    };
  }
}

}  // namespace seriatim::civl
