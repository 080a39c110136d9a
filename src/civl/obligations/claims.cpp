#include "civl/obligations/claims.hpp"

#include <fmt/core.h>

#include "civl/syntax/walk.hpp"
#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

// All that reading an expression needs.
std::shared_ptr<const State> snapshot(const State& state) {
  return std::make_shared<State>(State{.locals = state.locals,
                                       .globals = state.globals,
                                       .olds = {state.olds.back()},
                                       .types = state.types});
}

Explanation explain(Machine& machine, Check check, const Claim& claim, const Occasion& occasion) {
  const Sources& sources = machine.layout.program.sources;
  const std::string subject = claim.written
                                  ? fmt::format("the {} `{}` may not hold", name_of(check),
                                                sources.quote(claim.written->span))
                                  : fmt::format("`{}` may fail", sources.quote(claim.span));
  Explanation explanation{
      .where = claim.span,
      .message = occasion.situation.empty() ? subject : subject + ' ' + occasion.situation,
      .columns = {"value"}};
  if (occasion.place && occasion.leads) {
    explanation.related = {{claim.span, "required here"}};
    explanation.where = *occasion.place;
  } else if (occasion.place && *occasion.place != claim.span) {
    explanation.related = {{*occasion.place, occasion.situation}};
  }
  if (!occasion.note.empty()) explanation.notes = {occasion.note};
  explanation.condition = claim.written;
  if (claim.written) explanation.states = {*claim.context};
  return explanation;
}

bool belongs_to(const Layout& layout, const Clause& invariant, int layer) {
  return std::clamp(invariant.visible_up_to, layout.layers.front(), layout.layers.back()) == layer;
}

}  // namespace

Claim claim_of(Machine& machine, const Clause& clause, const State& context, State& into) {
  return {clause.span, machine.condition(clause, context, into), clause.condition,
          snapshot(context)};
}

std::vector<Claim> claims_of(Machine& machine, const Clause& clause, const State& context,
                             const State& for_arguments, State& into) {
  if (clause.call) return claims_of(machine, *clause.call, context, for_arguments, into);
  return {claim_of(machine, clause, context, into)};
}

std::vector<Claim> claims_of(Machine& machine, const Call& invariant, const State& context,
                             const State& for_arguments, State& into) {
  const auto inner = std::make_shared<const State>(
      context_of(invariant, machine.encoder.encode(invariant.arguments, for_arguments.scope()),
                 context, machine.layout.program));
  std::vector<Claim> claims;
  for (const Clause& clause : invariant.callee->requirements)
    claims.push_back(
        {clause.span, machine.condition(clause, *inner, into), clause.condition, inner});
  return claims;
}

State context_of(const Call& call, const TermList& inputs, const State& caller,
                 const Program& program) {
  State context{.locals = values_for(call.callee->inputs, inputs),
                .globals = caller.globals,
                .olds = {caller.globals},
                .types = call.type_arguments};
  for (const Type*& type : context.types) type = program.types.instantiate(type, caller.types);
  return context;
}

void require(Machine& machine, Ledger& ledger, Check check, State& state, const Claim& claim,
             const Occasion& occasion, Term premise) {
  TermList parts = smt::conjuncts_in(claim.condition);
  for (Term& part : parts) part = premise ? machine.terms.implies(premise, part) : part;
  if (Obligation* open = ledger.add(check, claim.span, state.facts, machine.terms.all(parts))) {
    open->explain = [&machine, check, claim, occasion] {
      return explain(machine, check, claim, occasion);
    };
    // An assertion may be there to help the solver. A quantified invariant seldom does.
    const bool helps = check == Check::assertion || check == Check::gate;
    for (Term goal : open->goals) {
      state.facts = helps || !goal->has_quantifier ? machine.paths.add(state.facts, goal)
                                                   : machine.paths.add_lemma(state.facts, goal);
    }
  }
}

bool is_at_risk(const Layout& layout, const Clause& invariant, int layer,
                const Fragment& fragment) {
  const VariableSet reads = globals_in(*invariant.condition);
  return belongs_to(layout, invariant, layer) &&
         std::ranges::any_of(fragment.writes,
                             [&](const Write& write) { return reads.contains(write.global); });
}

void assume_program_invariants(Machine& machine, State& state, int layer) {
  for (const Clause& clause : machine.layout.program.invariants) {
    if (belongs_to(machine.layout, clause, layer))
      machine.assume(state, machine.condition(clause, state, state));
  }
}

void require_program_invariants(Machine& machine, Ledger& ledger, State& state, int layer,
                                const Procedure& thread) {
  for (const Clause& clause : machine.layout.program.invariants) {
    if (!is_at_risk(machine.layout, clause, layer, state.fragment)) continue;
    const Term holds = machine.condition(clause, state, state);
    if (Obligation* open = ledger.add(Check::invariant, clause.span, state.facts, holds)) {
      open->explain = [&machine, &clause, &thread, state] {
        Explanation explanation{
            .where = clause.span,
            .message = fmt::format("in `{}` can break the invariant `{}`", thread.name.text,
                                   machine.layout.program.sources.quote(clause.condition->span)),
            .columns = {"before", "after"},
            .blames_step = true};
        add_steps(explanation, machine, state.fragment, globals_in(*clause.condition));
        explanation.condition = clause.condition;
        explanation.states = {machine.start(state.fragment.start), state};
        return explanation;
      };
    }
    if (!holds->is_true()) state.facts = machine.paths.add_lemma(state.facts, holds);
  }
}

}  // namespace seriatim::civl
