#include "civl/explanations/unfolding.hpp"

#include <fmt/core.h>

#include <utility>

#include "civl/layers/linearity.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using smt::Op;
using View = CallView::Kind;

constexpr int most_rounds = 3;  // Of the loops in one body.
constexpr std::ptrdiff_t deepest_recursion = 2;
constexpr int most_threads = 8;
constexpr std::size_t most_events = 3000;

}  // namespace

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
  State initial = machine.start(globals_at(terms_.integer(0)));
  assume_program_invariants(machine, initial, experiment.layer);
  const Holdings linear_globals = machine.permissions.of_globals(initial.globals, experiment.layer);
  constraints_.push_back(machine.paths.since(nullptr, initial.facts));
  constraints_.push_back(machine.permissions.sound(given_ + linear_globals));
  constraints_.push_back(machine.permissions.disjoint(given_ + sources_));
  if (!layout_.paper())
    constraints_.push_back(machine.permissions.disjoint(linear_globals, sources_));
  for (const Variable* global : globals_used()) {
    if (global->initialiser)
      constraints_.push_back(
          terms_.equal(initial.globals[global], machine.encoder.initial_store()[global]));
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
      shown.rows.push_back({variable->name, {state.locals.at(variable)}});
    }
  }
}

void Unfolding::fail(Explanation shown, Term holds, const State& state) {
  if (holds->is_true()) return;
  const Term flag = terms_.fresh("fails", terms_.boolean_sort());
  const Term focus = shown.focus ? shown.focus : terms_.boolean(true);
  constraints_.push_back(terms_.implies(
      flag,
      terms_.all({machine_.paths.since(nullptr, state.facts),
                  terms_.equal(state.fragment.slot, last_slot_), terms_.negation(holds), focus})));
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
  if (claim.written) add_readings(shown, machine_, *claim.written, {*claim.context});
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
    for (auto [demand, goal] : thread_.refinement->end_fragment(state, returns)) {
      if (!goal->is_true()) fail(thread_.refinement->explain(demand, state, where), goal, state);
    }
  }
  for (const Clause& clause : layout_.program.invariants) {
    if (!experiment_.is_preemptive && belongs_to(layout_, clause, experiment_.layer))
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

void Unfolding::start(const Procedure& root, int number, Term chosen) {
  thread_ = {number};
  State state = machine_.start({}, values_for(root.inputs, machine_.fresh(root.inputs)));
  machine_.decide(state, chosen);
  begin_fragment(state, terms_.integer(0));
  state.olds = {state.globals};
  for (const Clause& clause : root.requirements) {
    for (const Claim& claim : claims_of(machine_, clause, state, state, state))
      machine_.assume(state, claim.condition);
  }
  for (Holding holding : machine_.permissions.of_parameters(
           root.inputs, values_of(root.inputs, state.locals), held_on_entry)) {
    given_.push_back({holding.type, holding.value, chosen});
  }
  if (const Procedure* action = root.action) {
    TermList inputs;
    for (const Variable* input : root.inputs) {
      if (is_visible(root, *input)) inputs.push_back(state.locals[input]);
    }
    machine_.assume(state, machine_.gate_of(machine_.effect_of(*action, inputs, state.globals)));
  }
  run_thread(root, std::move(state));
}

void Unfolding::run_thread(const Procedure& procedure, State state) {
  const TermList inputs = values_of(procedure.inputs, state.locals);
  add_variables(show(procedure.name.span, "start " + procedure.name.text, state), "",
                procedure.inputs, inputs, 0);
  if (procedure.layer >= experiment_.layer) {
    run(procedure, procedure.layer, std::move(state));
  } else if (layout_.paper()) {
    const Effect effect = machine_.effect_of(*procedure.action, inputs, state.globals);
    machine_.assume(state, machine_.gate_of(effect));
    machine_.perform(effect, state, procedure.name.span);
    show_step(procedure.name.span, effect.written, state);
    end_fragment(state, procedure.name.span, false);
  }
}

// The state's locals have the inputs.
Unfolding::Reached Unfolding::run(const Procedure& procedure, int host, State state) {
  is_cut_short |= events.size() > most_events;
  if (!procedure.has_body || events.size() > most_events ||
      std::ranges::count(thread_.stack, &procedure) == deepest_recursion)
    return std::nullopt;
  for (const Variable* output : procedure.outputs) machine_.havoc(state, output, output->span);
  const bool is_tracked =
      !thread_.refinement && procedure.action && procedure.layer == experiment_.layer &&
      !layout_.recursion->is_recursive(&procedure) &&
      (!experiment_.is_preemptive || std::ranges::count(experiment_.suspects, &procedure) > 0);
  if (is_tracked) {
    thread_.refinement.emplace(machine_, procedure, state.locals, experiment_.layer,
                               terms_.boolean(true));
    thread_.refinement->start(state);
    thread_.refinement->begin_fragment(state);
  }
  thread_.stack.push_back(&procedure);
  Reached end = run_blocks(procedure, host, std::move(state));
  thread_.stack.pop_back();
  const bool yields = end && !layout_.is_helper(procedure) &&
                      !(procedure.mover && procedure.layer == experiment_.layer);
  if (end) {
    for (const Clause& clause : procedure.guarantees)
      test(clause, host, Check::postcondition, *end, *end);
    if (yields || thread_.stack.empty()) end_fragment(*end, procedure.closing_brace, is_tracked);
  }
  if (is_tracked) thread_.refinement.reset();
  if (yields && !thread_.stack.empty()) begin_fragment(*end, end->fragment.slot);
  return end;
}

Unfolding::Reached Unfolding::run_blocks(const Procedure& procedure, int host, State entry) {
  const std::vector<Block>& blocks = layout_[&procedure].graph.blocks;
  std::vector<Reached> arrived(blocks.size());
  Reached returned;
  arrived[0] = std::move(entry);
  for (int round = 0; round < most_rounds; ++round) {
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const Block& block = blocks[index];
      Reached state = std::exchange(arrived[index], std::nullopt);
      if (!state) continue;
      if (block.loop && block.loop->yields_at(experiment_.layer)) {
        yield(block.loop->invariants, host, block.loop->span, *state);
      } else if (block.loop) {
        for (const Clause* clause : block.loop->invariants)
          test(*clause, host, Check::invariant, *state, *state);
      }
      if (!std::ranges::all_of(block.commands,
                               [&](const Command& command) { return run(command, host, *state); }))
        continue;
      if (block.successors.empty()) {
        machine_.merge(returned, std::move(*state));
        continue;
      }
      std::vector<State> ways = machine_.branch(block, std::move(*state));
      for (std::size_t way = 0; way < ways.size(); ++way) {
        if (block.condition)
          show(block.span,
               fmt::format("{} → {}", layout_.program.sources.quote(block.span), way == 0),
               ways[way]);
        machine_.merge(arrived[block.successors[way]], std::move(ways[way]));
      }
    }
  }
  return returned;
}

// Returns whether the thread can go on.
bool Unfolding::run(const Command& command, int host, State& state) {
  const Statement& statement = *command.statement;
  if (experiment_.is_preemptive && layout_.is_step(command)) yield({}, host, statement.span, state);
  if (command.kind != Command::Kind::statement) return true;
  std::vector<const Clause*> clauses;
  for (const Clause& clause : statement.clauses) clauses.push_back(&clause);
  if (statement.kind == Statement::Kind::yield) {
    show_step(statement.span, {}, state);
    yield(clauses, host, statement.span, state);
  } else if (statement.kind == Statement::Kind::assertion) {
    for (const Clause* clause : clauses) test(*clause, host, Check::assertion, state, state);
  } else if (statement.kind == Statement::Kind::call) {
    return std::ranges::all_of(statement.calls,
                               [&](const Call& arm) { return call(command, arm, host, state); });
  } else {
    machine_.execute(statement, state, [&](State& reached, const Claim& claim) {
      test(claim, Check::assertion, reached);
    });
    if (statement.kind != Statement::Kind::declare)
      show_step(statement.span, assigned_by(statement), state);
  }
  return true;
}

void Unfolding::act(const Call& call, const Procedure& action, Span where, bool checks_gate,
                    State& state) {
  const Effect effect = machine_.effect_of_call(call, action, state);
  for (const Claim& claim : checks_gate ? effect.gate : std::vector<Claim>{})
    test(claim, Check::gate, state);
  machine_.assume(state, machine_.gate_of(effect));
  machine_.perform(effect, state, where);
  machine_.receive_results(call, effect, state);
  VariableSet changed = effect.written;
  for (const Expr* result : call.results) changed.insert(result->variable);
  show_step(where, changed, state);
}

void Unfolding::spawn(const Call& call, int host, State& state) {
  const Procedure& callee = *call.callee;
  State child = context_of(call, machine_.encoder.encode(call.arguments, state.scope()), state,
                           layout_.program);
  for (const Clause& clause : callee.requirements)
    test(clause, std::min(host, callee.layer), Check::precondition, child, state);
  show(call.span, "async call " + layout_.program.sources.quote(call.span), state);
  state.fragment.committed = terms_.boolean(true);
  if (threads == most_threads) return;
  // It starts after the turn that its parent is now taking.
  child.facts = machine_.paths.add(
      state.facts,
      terms_.equal(terms_.apply(owner_, {state.fragment.slot}), terms_.integer(thread_.number)));
  child.decisions = state.decisions;
  Thread parent = std::exchange(thread_, {threads++});
  begin_fragment(child, terms_.arithmetic(Op::add, state.fragment.slot, terms_.integer(1)));
  if (layout_.paper()) child.olds = {child.globals};
  run_thread(callee, std::move(child));
  thread_ = std::move(parent);
}

bool Unfolding::call(const Command& command, const Call& call, int host, State& state) {
  const Procedure& callee = *call.callee;
  const Statement& statement = *command.statement;
  const CallView seen = layout_.view(statement, call, experiment_.layer);
  const Span where = statement.calls.size() > 1 ? call.span : statement.span;
  if (seen.kind == View::nothing) return true;
  if (seen.kind == View::invariant) {
    const Clause clause{.span = where, .call = call};
    show_step(where, {}, state);
    // Beside a procedure, it need only be true as the arms start, and stay so.
    if (&call == &statement.calls[0] || statement.calls.size() == 1)
      yield({&clause}, host, where, state);
    return true;
  }
  if (seen.kind == View::spawn) return spawn(call, host, state), true;
  if (seen.kind == View::action && experiment_.is_preemptive) yield({}, host, where, state);
  if (is_primitive(callee)) {
    machine_.execute(statement, state, [&](State& reached, const Claim& claim) {
      test(claim, Check::gate, reached);
    });
  } else if (seen.action || callee.kind == Procedure::Kind::action) {
    act(call, seen.action ? *seen.action : callee, where, !seen.action || host == experiment_.layer,
        state);
  } else if (seen.kind == View::action) {
    machine_.receive_results(call, {}, state);
  } else {
    return enter(call, layout_.is_helper(callee) ? host : callee.layer, seen.kind == View::yielding,
                 state);
  }
  // What comes from no argument is new.
  const bool allocates = (layout_.paper() ? !callee.has_body : is_primitive(callee)) &&
                         std::ranges::none_of(callee.inputs, [](const Variable* input) {
                           return held_on_entry(*input);
                         });
  for (std::size_t i = 0; allocates && i < call.results.size(); ++i) {
    const Variable* result = call.results[i]->variable;
    if (held_on_exit(*callee.outputs[i]) && !result->is_global())
      sources_.push_back(
          {result->type, state.locals[result], machine_.paths.since(nullptr, state.decisions)});
  }
  return true;
}

bool Unfolding::enter(const Call& call, int host, bool yields, State& state) {
  const Procedure& callee = *call.callee;
  State context = context_of(call, machine_.encoder.encode(call.arguments, state.scope()), state,
                             layout_.program);
  if (callee.kind == Procedure::Kind::sequential) {
    for (const Clause& clause : callee.requirements)
      test(claim_of(machine_, clause, context, state), Check::precondition, state);
    context.locals.merge(values_for(callee.outputs, machine_.fresh(callee.outputs, context.types)));
    for (const Clause& clause : callee.guarantees)
      machine_.assume(state, machine_.value(*clause.condition, context));
  } else {
    for (const Clause& clause : callee.requirements)
      test(clause, host, Check::precondition, context, state);
    add_variables(show(call.span, "call " + call.name.text, state), "", callee.inputs,
                  values_of(callee.inputs, context.locals), 0);
    if (yields) yield({}, host, call.span, state);
    Values own = state.locals;
    for (auto [input, value] : context.locals) state.locals[input] = value;
    state.olds.push_back(layout_.paper() ? state.globals : context.globals);
    Reached end = run(callee, host, std::move(state));
    if (!end) return false;
    state = std::move(*end);
    state.olds.pop_back();
    context.locals = std::exchange(state.locals, std::move(own));
  }
  for (std::size_t i = 0; i < call.results.size(); ++i)
    machine_.set(state, call.results[i]->variable, context.locals.at(callee.outputs[i]), call.span);
  return true;
}

}  // namespace seriatim::civl
