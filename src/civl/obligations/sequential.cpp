#include "civl/obligations/sequential.hpp"

#include <fmt/core.h>

#include "civl/layers/linearity.hpp"
#include "civl/syntax/walk.hpp"

namespace seriatim::civl {
namespace {

using Kind = Statement::Kind;

// Whether the state that the caller left, before other threads ran, can matter.
bool recalls_call(const Procedure& procedure) {
  bool recalls = false;
  const auto look = [&](const Expr* expr) {
    walk(*expr, [&](const Expr& part) { recalls |= part.kind == Expr::Kind::old; });
  };
  const auto look_at = [&](const std::vector<Clause>& clauses) {
    for (const Clause& clause : clauses)
      clause.call ? void(std::ranges::for_each(clause.call->arguments, look))
                  : look(clause.condition);
  };
  look_at(procedure.guarantees);
  for (const Clause& clause : procedure.requirements) {
    recalls |= clause.call && std::ranges::any_of(clause.call->arguments, [](const Expr* argument) {
                 return reads_global(*argument);
               });
  }
  walk(procedure.body, [&](const Statement& statement) {
    std::ranges::for_each(expressions_of(statement), look);
    look_at(statement.clauses);
  });
  return recalls;
}

}  // namespace

Sequential::Sequential(Machine& machine, Proof& proof, NonInterference* interference,
                       const Procedure& procedure, int host, int layer, bool as_thread)
    : machine_(machine),
      layout_(machine.layout),
      terms_(machine.terms),
      proof_(proof),
      ledger_(proof.ledger),
      interference_(interference),
      procedure_(procedure),
      graph_(layout_[&procedure].flat ? *layout_[&procedure].flat : layout_[&procedure].graph),
      host_(host),
      layer_(layer),
      as_thread_(as_thread),
      refining_(terms_.boolean(true)) {}

void Sequential::check() {
  ledger_.start_group({&procedure_, layer_});
  std::vector<std::optional<State>> arrived(graph_.blocks.size());
  arrived[0] = enter();
  for (int index = 0; index < std::ssize(graph_.blocks); ++index) {
    const Block& block = graph_.blocks[index];
    State state = std::move(*arrived[index]);
    if (block.loop) enter_loop(index, state);
    for (const Command& command : block.commands) run(command, state);
    if (block.successors.empty()) {
      leave(block, state);
      continue;
    }
    std::vector<State> ways = machine_.branch(block, std::move(state));
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const int next = block.successors[way];
      next <= index ? close_loop(next, block, ways[way])
                    : machine_.merge(arrived[next], std::move(ways[way]));
    }
  }
}

State Sequential::enter() {
  State state = machine_.start(machine_.encoder.any_store(),
                               values_for(procedure_.inputs, machine_.fresh(procedure_.inputs)));
  state.locals.merge(values_for(procedure_.outputs, machine_.fresh(procedure_.outputs)));
  State at_call = state;
  const bool yields_on_entry = as_thread_ && !layout_.paper();
  if (yields_on_entry) state.globals = machine_.encoder.any_store();
  for (const Clause& clause : procedure_.requirements)
    assume_clause(clause, host_, state, at_call, state);
  if (yields_on_entry && recalls_call(procedure_)) {
    for (const Clause& clause : procedure_.requirements)
      assume_clause(clause, host_, at_call, at_call, state);
  }
  Term premise = machine_.paths.since(nullptr, state.facts);
  if (as_thread_ && !premise->is_true()) {
    assume_program_invariants(machine_, state, layer_);
    Permissions& permissions = machine_.permissions;
    machine_.assume(state, permissions.disjoint(
                               permissions.of_locals(graph_.blocks[0].held, state.locals, layer_)));
    premise = machine_.paths.since(nullptr, state.facts);
  }

  const bool refines = as_thread_ && layer_ == host_;
  Term gate = terms_.boolean(true);
  if (refines && procedure_.action) {
    const TermList inputs = layout_.paper() ? values_of(procedure_.inputs, state.locals)
                                            : machine_.fresh(procedure_.action->inputs);
    gate = machine_.gate_of(machine_.effect_of(*procedure_.action, inputs, state.globals));
    if (layout_.paper())
      inputs_ = machine_.permissions.of_parameters(procedure_.inputs, inputs, held_on_entry);
  }
  const Term gate_lasts = as_thread_ && layout_.starts_unchecked(procedure_)
                              ? start_unchecked(state, gate)
                              : terms_.boolean(true);
  if (refines) {
    const std::vector<const Procedure*> callees = callees_of(procedure_, false);
    const bool has_peer = std::ranges::any_of(callees, [&](const Procedure* callee) {
      return callee->action && callee->layer == layer_;
    });
    if (!layout_.paper() && (has_peer || !gate->is_true()))
      refining_ = terms_.fresh("refining", terms_.boolean_sort());
    if (layout_.paper()) premise = terms_.all({premise, gate});
    refinement_.emplace(machine_, procedure_, state.locals, layer_, refining_, gate_lasts);
    refinement_->start(state);
  }
  proof_.premises.push_back({procedure_.name.span,
                             fmt::format("the precondition of `{}`", procedure_.name.text),
                             premise});
  if (as_thread_) {
    begin_fragment(state, graph_.blocks[0].held);
  } else if (layer_ != no_layer) {
    assume_linearity(state, graph_.blocks[0].held);
  }
  // The fragment that calls it may already have committed.
  const bool may_follow_commit =
      layout_.is_helper(procedure_)
          ? layout_[&procedure_].is_called
          : !as_thread_ && moves_left(procedure_.mover.value_or(Mover::both));
  state.fragment.committed = terms_.boolean(may_follow_commit);
  return entry_ = state;
}

void Sequential::require_clause(const Clause& clause, int host, Check check, const State& context,
                                State& state, const Occasion& occasion) {
  if (layout_.role(clause, host, layer_) != Role::checked) return;
  for (const Claim& claim : claims_of(machine_, clause, context, context, state))
    require(machine_, ledger_, check, state, claim, occasion);
}

void Sequential::assume_clause(const Clause& clause, int host, const State& context,
                               const State& for_arguments, State& state) {
  if (layout_.role(clause, host, layer_) == Role::ignored) return;
  for (const Claim& claim : claims_of(machine_, clause, context, for_arguments, state))
    machine_.assume(state, claim.condition);
}

void Sequential::rely_on(const void* key, const Procedure& owner,
                         const std::vector<const Clause*>& clauses, VariableSet held) {
  if (layout_.paper())
    interference_->add_predicate({key, host_}, {&owner, clauses, std::move(held)});
}

void Sequential::run(const Command& command, State& state) {
  const Statement& statement = *command.statement;
  switch (command.kind) {
    case Command::Kind::read_guard:
      return;
    case Command::Kind::loop_test:
      for (const Clause& clause : statement.clauses)
        require_clause(clause, host_, Check::invariant, state, state,
                       {"when the loop's condition is tested"});
      return;
    case Command::Kind::enter: {
      const Call& call = statement.calls[0];
      State callee = require_precondition(call, state);
      callee.locals.merge(values_for(call.callee->outputs, machine_.fresh(call.callee->outputs)));
      for (auto [variable, value] : callee.locals) state.locals[variable] = value;
      return state.olds.push_back(state.globals);
    }
    case Command::Kind::leave: {
      const Call& call = statement.calls[0];
      for (const Clause& clause : call.callee->guarantees)
        require_clause(clause, host_, Check::postcondition, state, state,
                       {"when this call returns", statement.span});
      for (std::size_t i = 0; i < call.results.size(); ++i)
        state.locals[call.results[i]->variable] = state.locals.at(call.callee->outputs[i]);
      return state.olds.pop_back();
    }
    case Command::Kind::statement:
      if (statement.kind == Kind::call) return call(command, state);
      return statement.kind == Kind::yield ? yield(command, state) : run_simple(command, state);
  }
}

void Sequential::run_simple(const Command& command, State& state) {
  const Statement& statement = *command.statement;
  if (statement.kind == Kind::assertion) {
    for (const Clause& clause : statement.clauses) {
      require_clause(clause, host_, Check::assertion, state, state, {});
      // Below its own layer a step's assertion is a gate, whose failure the layer above would see.
      if (layer_ < host_ && layout_.is_step(command) && clause.visible_up_to >= host_)
        machine_.assume(state, machine_.value(*clause.condition, state));
      if (layout_.role(clause, host_, layer_) == Role::assumed)
        assume_clause(clause, host_, state, state, state);
    }
    return;
  }
  if (statement.kind == Kind::assumption) {
    TermList parts;
    for (const Clause& clause : statement.clauses)
      parts.push_back(machine_.value(*clause.condition, state));
    const Term passes = terms_.implies(state.fragment.committed, terms_.all(parts));
    State stuck = state;
    machine_.assume(stuck, terms_.negation(passes));
    if (Hazard* hazard = passes->is_true() ? nullptr
                                           : add_hazard(stuck, command.held_before, statement.span,
                                                        "this assumption may block")) {
      hazard->remedies.emplace_back().ledger.add(Check::termination, statement.span, state.facts,
                                                 passes);
    }
  }
  const std::size_t writes = state.fragment.writes.size();
  machine_.execute(statement, state, [&](State& reached, const Claim& claim) {
    if (layout_.paper() && layer_ < host_) return machine_.assume(reached, claim.condition);
    require(machine_, ledger_, Check::assertion, reached, claim, {});
  });
  if (state.fragment.writes.size() > writes) commit(state);
}

void Sequential::yield(const Command& command, State& state) {
  const Statement& statement = *command.statement;
  std::vector<const Clause*> clauses;
  for (const Clause& clause : statement.clauses) {
    require_clause(clause, host_, Check::invariant, state, state, {"as the thread yields"});
    if (layout_.role(clause, host_, layer_) != Role::ignored) clauses.push_back(&clause);
  }
  // The predicate is the same for all callers, so only its own procedure's permissions count.
  rely_on(&statement, *command.frame, clauses, layout_.held_at_yield.at(&statement));
  end_fragment(state, command.held_before, statement.span, ledger_);
  state.globals = machine_.encoder.any_store();
  TermList predicate;
  for (const Clause* clause : clauses)
    predicate.push_back(machine_.condition(*clause, state, state));
  proof_.premises.push_back({statement.span, "this yield predicate", terms_.all(predicate)});
  machine_.assume(state, terms_.all(predicate));
  begin_fragment(state, command.held_after);
}

void Sequential::leave(const Block& block, State& state) {
  for (const Clause& clause : procedure_.guarantees) {
    require_clause(clause, host_, Check::postcondition, state, state,
                   {fmt::format("when `{}` returns", procedure_.name.text), block.span});
  }
  if (as_thread_)
    end_fragment(state, block.commands.empty() ? block.held : block.commands.back().held_after,
                 block.span, ledger_, true);
}

void Sequential::assume_linearity(State& state, const VariableSet& held) {
  Permissions& permissions = machine_.permissions;
  machine_.assume(state, permissions.sound(permissions.of_locals(held, state.locals, layer_) +
                                           permissions.of_globals(state.globals, layer_)));
}

void Sequential::begin_fragment(State& state, const VariableSet& held) {
  state.fragment = {.start = state.globals,
                    .holdings = machine_.permissions.of_locals(held, state.locals, layer_),
                    .committed = terms_.boolean(false)};
  assume_linearity(state, held);
  assume_program_invariants(machine_, state, layer_);
  if (refinement_) refinement_->begin_fragment(state);
}

void Sequential::end_fragment(State& state, const VariableSet& held, Span where, Ledger& ledger,
                              bool returns) {
  require_program_invariants(machine_, ledger, state, layer_, procedure_);
  refine(state, where, ledger, returns);
  // The paper's allocators are trusted to hand out permissions that no thread holds.
  interference_->add_fragment(
      procedure_, state,
      layout_.paper() ? machine_.permissions.of_locals(held, state.locals, layer_) : Holdings{},
      ledger);
}

void Sequential::refine(State& state, Span where, Ledger& ledger, bool returns) {
  if (!refinement_) return;
  const Term has_inputs = machine_.permissions.includes(state.fragment.holdings, inputs_);
  for (auto [kind, goal] : refinement_->end_fragment(state, returns, has_inputs))
    demand(kind, goal, state, where, ledger);
}

void Sequential::demand(Refinement::Demand demand, Term goal, const State& state, Span where,
                        Ledger& ledger) {
  if (goal->is_true()) return;
  if (Obligation* open =
          ledger.add(Check::refinement, where, state.facts, terms_.implies(refining_, goal))) {
    open->explain = [refinement = *refinement_, demand, state, where] {
      return refinement.explain(demand, state, where);
    };
  }
}

// A thread may stop for ever in a state where its fragment could have ended. Null if it does not
// matter.
Hazard* Sequential::add_hazard(const State& stuck, const VariableSet& held, Span where,
                               std::string doubt) {
  if (stuck.fragment.committed->is_false()) return nullptr;
  Hazard& hazard =
      proof_.termination.add(as_thread_ ? nullptr : &procedure_, where, std::move(doubt));
  if (as_thread_) {
    State state = stuck;
    machine_.assume(state, state.fragment.committed);
    end_fragment(state, held, where, hazard.remedies.emplace_back().ledger);
  }
  return &hazard;
}

}  // namespace seriatim::civl
