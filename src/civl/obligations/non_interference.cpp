#include "civl/obligations/non_interference.hpp"

#include <fmt/core.h>

#include "civl/layers/inferred_layers.hpp"
#include "civl/layers/linearity.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::civl {

void NonInterference::add_predicate(std::pair<const void*, int> key, const Predicate& predicate) {
  if (!keys_.insert(key).second) return;
  Instance instance{predicate, machine_.start(machine_.encoder.any_store()), {}, {}, {}};
  VariableSet variables = predicate.held;
  variables.insert(predicate.owner->inputs.begin(), predicate.owner->inputs.end());
  for (const Clause* clause : predicate.clauses) {
    collect_variables(*clause->condition, variables);
    instance.parts.push_back(
        {clause->span, clause->condition,
         reads_global(*clause->condition) ? globals_in(*clause->condition) : VariableSet{}});
  }
  if (predicate.gated)
    instance.parts.push_back(
        {predicate.gated->name.span, nullptr, globals_mentioned(predicate.gated->body)});
  VariableSet reads;
  for (const Part& part : instance.parts) reads.insert(part.reads.begin(), part.reads.end());
  if (reads.empty()) return;

  for (const Variable* variable : variables) {
    if (!variable->is_global())
      instance.thread.locals[variable] = machine_.encoder.fresh(*variable);
  }
  instance.holdings =
      machine_.permissions.of_locals(predicate.held, instance.thread.locals, layer_);
  instance.known.push_back(machine_.permissions.sound(instance.holdings));
  // Inputs never change, so what was required of them alone is still true.
  for (const Clause& clause : predicate.owner->requirements) {
    if (machine_.layout.paper() && !clause.mentions_global)
      instance.known.push_back(machine_.value(*clause.condition, instance.thread));
  }
  for (const Variable* global : reads) readers_[global].push_back(instances_.size());
  instances_.push_back(std::move(instance));
}

void NonInterference::add_fragment(const Procedure& thread, const State& end,
                                   const Holdings& at_end, Ledger& ledger) {
  if (end.fragment.writes.empty()) return;
  interferers_.push_back({&thread,
                          {.facts = end.facts, .globals = end.globals, .fragment = end.fragment},
                          at_end,
                          &ledger});
}

void NonInterference::check() {
  for (const Interferer& interferer : interferers_) {
    const VariableSet written = interferer.end.fragment.written();
    std::set<std::size_t> exposed;
    for (const Variable* global : written)
      exposed.insert(readers_[global].begin(), readers_[global].end());
    interferer.ledger->start_group({interferer.thread, layer_});
    interferer.ledger->tally(Check::non_interference).by_footprint +=
        instances_.size() - exposed.size();
    for (std::size_t index : exposed) check(interferer, instances_[index], written);
  }
}

TermList NonInterference::evaluate(const Instance& instance, const Store& globals,
                                   TermList& hints) {
  const Scope scope{&instance.thread.locals, &globals, &instance.thread.olds.back()};
  TermList values;
  for (const Clause* clause : instance.predicate.clauses) {
    std::ranges::copy(machine_.encoder.hints(clause->attributes, scope), std::back_inserter(hints));
    values.push_back(machine_.encoder.encode(*clause->condition, scope));
  }
  if (const Procedure* action = instance.predicate.gated) {
    values.push_back(machine_.gate_of(
        machine_.effect_of(*action, values_of(action->inputs, instance.thread.locals), globals)));
  }
  for (std::size_t i = 0; i < instance.predicate.conjectures.size(); ++i)
    values[i] = machine_.terms.implies(instance.predicate.conjectures[i], values[i]);
  return values;
}

void NonInterference::check(const Interferer& interferer, const Instance& instance,
                            const VariableSet& written) {
  const State& end = interferer.end;
  Paths& paths = machine_.paths;
  TermList hints;
  const TermList before = evaluate(instance, end.fragment.start, hints);
  const TermList after = evaluate(instance, end.globals, hints);
  const Facts* facts = paths.add(paths.add(end.facts, hints), instance.known);
  if (!instance.holdings.empty()) {
    const Holdings own = end.fragment.holdings + interferer.at_end +
                         machine_.permissions.of_globals(end.fragment.start, layer_);
    facts = paths.add(facts, machine_.permissions.disjoint(instance.holdings, own));
  }
  facts = paths.add(facts, before);
  for (std::size_t i = 0; i < after.size(); ++i) {
    const Part& part = instance.parts[i];
    if (part.reads.empty()) continue;
    if (std::ranges::none_of(part.reads,
                             [&](const Variable* global) { return written.contains(global); })) {
      ++interferer.ledger->tally(Check::non_interference).by_footprint;
      continue;
    }
    Obligation* open = interferer.ledger->add(Check::non_interference, part.span, facts, after[i]);
    if (!open) continue;
    if (!instance.predicate.conjectures.empty())
      open->conjecture = instance.predicate.conjectures[i];
    open->explain = [&machine = machine_, &instance, &part, &interferer] {
      const Sources& sources = machine.layout.program.sources;
      const Procedure& owner = *instance.predicate.owner;
      Explanation explanation{
          .where = part.span,
          .message =
              fmt::format("in `{}` can break {}, which {} `{}`", interferer.thread->name.text,
                          part.written ? '`' + sources.quote(part.written->span) + '`' : "the gate",
                          owner.kind == Procedure::Kind::invariant ? "is part of"
                                                                   : "another thread relies on in",
                          owner.name.text),
          .label = "this must stay true while other threads run",
          .columns = {"before", "after"},
          .blames_step = true};
      add_steps(explanation, machine, interferer.end.fragment, part.reads);
      explanation.condition = part.written;
      explanation.states.assign(2, instance.thread);
      explanation.states[0].globals = interferer.end.fragment.start;
      explanation.states[1].globals = interferer.end.globals;
      return explanation;
    };
  }
}

State add_action(Machine& machine, NonInterference& interference, const Procedure& action,
                 State state, int layer, Ledger& ledger) {
  const Effect effect = machine.effect_of(action, machine.fresh(action.inputs), state.globals);
  if (effect.written.empty()) return state;
  state.fragment.holdings =
      machine.permissions.of_parameters(action.inputs, effect.inputs, held_on_entry);
  machine.assume(state,
                 machine.permissions.sound(state.fragment.holdings +
                                           machine.permissions.of_globals(state.globals, layer)));
  machine.assume(state, machine.gate_of(effect));
  machine.perform(effect, state, action.name.span);
  interference.add_fragment(action, state, {}, ledger);
  return state;
}

}  // namespace seriatim::civl
