#include "civl/explanations/unfolding.hpp"

#include <fmt/core.h>

#include "civl/syntax/walk.hpp"

namespace seriatim::civl {

using smt::Op;

Unfolding::Unfolding(Machine& machine, const Experiment& experiment, unsigned roots)
    : threads(static_cast<int>(roots)),
      machine_(machine),
      layout_(machine.layout),
      terms_(machine.terms),
      experiment_(experiment),
      last_slot_(terms_.fresh("last", terms_.integer_sort())),
      owner_(terms_.new_symbol(
          {.name = "owner", .domain = {terms_.integer_sort()}, .range = terms_.integer_sort()})),
      closer_(terms_.new_symbol(
          {.name = "closer", .domain = {terms_.integer_sort()}, .range = terms_.integer_sort()})) {
  for (int number = 0; number < static_cast<int>(roots); ++number) {
    const Term choice = terms_.fresh("root", terms_.integer_sort());
    for (std::size_t i = 0; i < experiment.roots.size(); ++i) {
      // Nothing may run beside a mover procedure that is a root.
      const Procedure& root = *experiment.roots[i];
      if (roots == 1 || !root.mover || root.layer != experiment.layer)
        start(root, number, terms_.equal(choice, terms_.integer(static_cast<std::int64_t>(i))));
    }
  }
  const Store initial = globals_at(terms_.integer(0));

  const Holdings linear_globals = machine.permissions.of_globals(initial, experiment.layer);

  constraints_.push_back(machine.permissions.sound(given_ + linear_globals));
  constraints_.push_back(machine.permissions.disjoint(given_ + sources_));
  if (!layout_.paper())
    constraints_.push_back(machine.permissions.disjoint(linear_globals, sources_));
  for (const Variable* global : globals_used()) {
    if (global->initialiser)
      constraints_.push_back(
          terms_.equal(initial[global], machine.encoder.initial_store()[global]));
    for (const auto& [index, after] : turns_) {
      const Term next =
          globals_at(terms_.arithmetic(Op::add, events[index].slot, terms_.integer(1)))[global];
      constraints_.push_back(terms_.implies(events[index].flag, terms_.equal(next, after[global])));
    }
  }
}

VariableSet Unfolding::globals_used() const {
  VariableSet used;
  for (auto [global, history] : histories_) used.insert(global);
  return used;
}

Store Unfolding::globals_at(Term slot) {
  return Store([this, slot](const Variable* global) {
    const smt::Symbol*& history = histories_[global];
    if (!history)
      history = terms_.new_symbol({.name = global->name,
                                   .domain = {slot->sort},
                                   .range = machine_.encoder.sort_of(global->type)});
    return terms_.apply(history, {slot});
  });
}

Term Unfolding::fails_within(unsigned turns) {
  TermList parts = constraints_;
  TermList failures;
  for (const Event& event : events) {
    if (event.kind == Event::Kind::failure) failures.push_back(event.flag);
  }
  parts.push_back(terms_.any(failures));
  parts.push_back(terms_.arithmetic(Op::at_most, last_slot_, terms_.integer(turns)));
  for (unsigned turn = 0; turn < turns; ++turn) {
    const Term slot = terms_.integer(turn);
    TermList takers{terms_.arithmetic(Op::at_most, last_slot_, slot)};
    for (const auto& [index, after] : turns_)
      takers.push_back(terms_.all({events[index].flag, terms_.equal(events[index].slot, slot)}));
    parts.push_back(terms_.any(takers));
  }
  return terms_.all(parts);
}

Explanation& Unfolding::show(Span where, std::string text, const State& state) {
  const Term reached = machine_.paths.since(nullptr, state.decisions);
  return events
      .emplace_back(Event{Event::Kind::step,
                          thread_.number,
                          reached,
                          state.fragment.slot,
                          nullptr,
                          {.where = where, .message = std::move(text), .columns = {""}}})
      .shown;
}

void Unfolding::show_step(Span where, const VariableSet& assigned, const State& state) {
  Explanation& shown = show(where, layout_.program.sources.quote(where), state);
  for (const Variable* variable : assigned) {
    if (variable->is_global()) {
      add_globals(shown, machine_, {variable}, {state.globals});
    } else if (state.locals.contains(variable)) {
      add_row(shown, machine_, {variable->name, {state.locals.at(variable)}});
    }
  }
}

void Unfolding::fail(Explanation shown, Term holds, const State& state) {
  if (holds->is_true()) return;
  const Term flag = terms_.fresh("fails", terms_.boolean_sort());

  constraints_.push_back(
      terms_.implies(flag, terms_.all({machine_.paths.since(nullptr, state.facts),
                                       terms_.equal(state.fragment.slot, last_slot_),
                                       shown.focus ? shown.focus : terms_.negation(holds)})));
  events.push_back(
      {Event::Kind::failure, thread_.number, flag, state.fragment.slot, flag, std::move(shown)});
}

void Unfolding::test(const Claim& claim, Check check, const State& state) {
  const Sources& sources = layout_.program.sources;
  Explanation shown{.where = claim.span,
                    .message = claim.written ? fmt::format("the {} `{}` is false", name_of(check),
                                                           sources.quote(claim.written->span))
                                             : fmt::format("`{}` fails", sources.quote(claim.span)),
                    .columns = {""}};
  shown.condition = claim.written;
  if (claim.written) shown.states = {*claim.context};
  add_readings(shown, machine_);
  fail(std::move(shown), claim.condition, state);
}

void Unfolding::test(const Clause& clause, int host, Check check, const State& context,
                     State& state) {
  if (layout_.role(clause, host, experiment_.layer) != Role::checked) return;
  const bool is_step = layout_.paper() && check == Check::assertion &&
                       (reads_global(*clause.condition) || !clause.mentions_global);
  if (experiment_.is_preemptive && !is_step &&
      (clause.call || !globals_in(*clause.condition).empty()))
    return;
  for (const Claim& claim : claims_of(machine_, clause, context, context, state))
    test(claim, check, state);
}

void Unfolding::begin_fragment(State& state, Term earliest) {
  const Term slot = terms_.fresh("slot", terms_.integer_sort());
  machine_.assume(state, terms_.all({terms_.arithmetic(Op::at_most, earliest, slot),
                                     terms_.arithmetic(Op::at_most, slot, last_slot_)}));
  state.globals = globals_at(slot);
  state.fragment = {.start = state.globals, .committed = terms_.boolean(false), .slot = slot};
  if (thread_.refinement) thread_.refinement->begin_fragment(state);
}

// Afterwards the fragment's `slot` is the earliest that the next can have.
void Unfolding::end_fragment(State& state, Span where, bool returns) {
  if (thread_.refinement) {
    for (auto [demand, goal] :
         thread_.refinement->end_fragment(state, returns, terms_.boolean(true))) {
      if (!goal->is_true()) fail(thread_.refinement->explain(demand, state, where), goal, state);
    }
  }
  for (const Clause& clause : layout_.program.invariants) {
    if (!experiment_.is_preemptive &&
        is_at_risk(layout_, clause, experiment_.layer, state.fragment))
      test(claim_of(machine_, clause, state, state), Check::invariant, state);
  }
  const bool takes_turn = !state.fragment.writes.empty() || !state.fragment.committed->is_false();
  const Term flag = terms_.fresh("ends", terms_.boolean_sort());
  const Term slot = state.fragment.slot;
  if (takes_turn) {
    const Term index = terms_.integer(static_cast<std::int64_t>(events.size()));
    machine_.assume(
        state,
        terms_.all({terms_.equal(terms_.apply(closer_, {slot}), index),
                    terms_.equal(terms_.apply(owner_, {slot}), terms_.integer(thread_.number)),
                    terms_.arithmetic(Op::less, slot, last_slot_)}));
    state.fragment.slot = terms_.arithmetic(Op::add, slot, terms_.integer(1));
    turns_.emplace_back(events.size(), state.globals);
  }
  constraints_.push_back(terms_.implies(flag, machine_.paths.since(nullptr, state.facts)));
  events.push_back(
      {takes_turn ? Event::Kind::turn : Event::Kind::pause, thread_.number, flag, slot, flag});
  state.facts = machine_.paths.add(nullptr, flag);
}

void Unfolding::yield(const std::vector<const Clause*>& clauses, int host, Span where,
                      State& state) {
  const State before = state;
  for (const Clause* clause : clauses) test(*clause, host, Check::invariant, state, state);
  end_fragment(state, where, false);
  begin_fragment(state, state.fragment.slot);
  for (const Clause* clause : clauses) {
    if (experiment_.is_preemptive ||
        layout_.role(*clause, host, experiment_.layer) != Role::checked)
      continue;
    for (const Claim& claim : claims_of(machine_, *clause, state, before, state))
      test(claim, Check::invariant, state);
  }
}

}  // namespace seriatim::civl
