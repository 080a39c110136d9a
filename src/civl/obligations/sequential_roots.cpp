// A root has no caller to keep its precondition and its gate true. It starts when they are, and
// after a yield it knows only what other threads cannot break.
#include <fmt/core.h>

#include "civl/layers/linearity.hpp"
#include "civl/obligations/sequential.hpp"

namespace seriatim::civl {
namespace {

// A counter that starts at 0 and only grows is still at least 0.
std::vector<Operator> sides_of(const Expr& condition) {
  const bool splits = condition.kind == Expr::Kind::binary && condition.op == Operator::equal &&
                      condition.operands[0]->type->kind == Type::Kind::integer;
  return splits ? std::vector{Operator::at_least, Operator::at_most} : std::vector{condition.op};
}

}  // namespace

Conjecture& Sequential::conjecture(Span where, std::string what) {
  const Term stands = terms_.fresh("stands", terms_.boolean_sort());
  set_switch(terms_, stands, true);
  return proof_.conjectures.emplace_back(Conjecture{&procedure_, where, std::move(what), stands});
}

// Returns whether the gate stays true until the action takes effect.
Term Sequential::start_unchecked(State& state, Term gate) {
  machine_.assume(state, gate);
  if (layout_.may_start_late(procedure_, layer_)) start_late(state);
  const Outline& outline = layout_[&procedure_];
  if (gate->is_true() || (!outline.pauses && outline.yields_up_to < layer_))
    return terms_.boolean(true);

  VariableSet held = parameters_held(layout_, procedure_, held_on_entry);
  for (const Block& block : outline.graph.blocks) {
    for (const Command& command : block.commands) {
      if (!layout_.may_yield(command, layer_)) continue;
      std::erase_if(held,
                    [&](const Variable* input) { return !command.held_after.contains(input); });
    }
  }
  const Conjecture& lasts = conjecture(procedure_.action->name.span, "the gate");
  interference_->add_predicate({&lasts, host_}, {.owner = &procedure_,
                                                 .held = std::move(held),
                                                 .gated = procedure_.action,
                                                 .conjectures = {lasts.stands}});
  return lasts.stands;
}

// This layer does not see the yield inside the callee, so it is as if there were one at the start.
void Sequential::start_late(State& state) {
  state.globals = machine_.encoder.any_store();
  state.olds = {state.globals};
  Predicate predicate{.owner = &procedure_,
                      .held = parameters_held(layout_, procedure_, held_on_entry)};
  for (const Clause& clause : procedure_.requirements) {
    if (!clause.mentions_global || layout_.role(clause, host_, layer_) == Role::ignored) continue;
    for (const Operator side : sides_of(*clause.condition)) {
      Conjecture& lasts = conjecture(
          clause.span, fmt::format("`{}`", layout_.program.sources.quote(clause.condition->span)));
      lasts.condition = *clause.condition;
      lasts.condition.op = side;
      lasts.clause = clause;
      lasts.clause.condition = &lasts.condition;
      predicate.clauses.push_back(&lasts.clause);
      predicate.conjectures.push_back(lasts.stands);
      machine_.assume(state,
                      terms_.implies(lasts.stands, machine_.condition(lasts.clause, state, state)));
    }
  }
  if (!predicate.clauses.empty())
    interference_->add_predicate({predicate.clauses[0], host_}, predicate);
}

}  // namespace seriatim::civl
