// How the unfolding follows a thread's code: through calls, and a few times round each loop.
#include <fmt/core.h>

#include <utility>

#include "civl/explanations/unfolding.hpp"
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
  add_variables(show(procedure.name.span, "start " + procedure.name.text, state), machine_, "",
                procedure.inputs, {inputs});
  if (procedure.layer >= experiment_.layer) {
    if (layout_.starts_unchecked(procedure) &&
        layout_.may_start_late(procedure, experiment_.layer)) {
      yield({}, procedure.layer, procedure.name.span, state);
      state.olds = {state.globals};
    }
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
                               terms_.boolean(true),
                               terms_.boolean(!layout_.starts_unchecked(procedure)));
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
    add_variables(show(call.span, "call " + call.name.text, state), machine_, "", callee.inputs,
                  {values_of(callee.inputs, context.locals)});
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
