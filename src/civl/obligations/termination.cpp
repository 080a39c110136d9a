#include "civl/obligations/termination.hpp"

#include <fmt/core.h>

namespace seriatim::civl {
namespace {

constexpr std::size_t most_gaps = 8;

void add_gaps(const Expr& condition, std::vector<Gap>& gaps) {
  if (condition.kind != Expr::Kind::binary && condition.kind != Expr::Kind::negation) return;
  if (condition.operands[0]->type->kind == Type::Kind::boolean) {
    for (const Expr* operand : condition.operands) add_gaps(*operand, gaps);
  } else if (condition.operands[0]->type->kind == Type::Kind::integer && gaps.size() < most_gaps) {
    const bool rises = condition.op == Operator::less || condition.op == Operator::at_most;
    gaps.push_back({condition.operands[rises], condition.operands[!rises]});
    gaps.push_back({condition.operands[!rises], condition.operands[rises]});
  }
}

}  // namespace

Hazard& Termination::add(const Procedure* only_for_callers_of, Span where, std::string doubt) {
  return *by_procedure_[only_for_callers_of].emplace_back(
      &hazards_.emplace_back(Hazard{where, std::move(doubt)}));
}

Hazard& Termination::recursion(const std::vector<const Procedure*>& group, std::size_t measures) {
  Hazard*& hazard = recursions_[group[0]];
  if (!hazard) {
    hazard = &add(group[0], group[0]->name.span,
                  fmt::format("the recursion of `{}` may not end", group[0]->name.text));
    hazard->remedies.resize(measures);
  }
  return *hazard;
}

// Remedies that need no solver are looked for first.
bool Termination::is_dismissed(const Hazard& hazard, const Prover& holds) {
  const auto is_plain = [](const Hazard::Remedy& remedy) {
    return !remedy.callee && remedy.ledger.open.empty();
  };
  return std::ranges::any_of(hazard.remedies, is_plain) ||
         std::ranges::any_of(hazard.remedies, [&](const Hazard::Remedy& remedy) {
           return !remedy.callee && holds(remedy.ledger.open);
         });
}

void Termination::blame(const Hazard& hazard, const Prover& holds,
                        std::vector<const Hazard*>& into) {
  if (!visited_.insert(&hazard).second || is_dismissed(hazard, holds)) return;
  const auto call = std::ranges::find_if(
      hazard.remedies, [](const Hazard::Remedy& remedy) { return remedy.callee; });
  if (call == hazard.remedies.end()) return into.push_back(&hazard);
  for (const Hazard* inner : by_procedure_[call->callee]) blame(*inner, holds, into);
}

std::vector<const Hazard*> Termination::unresolved(const Prover& holds) {
  std::vector<const Hazard*> found;
  for (const Hazard* hazard : by_procedure_[nullptr]) blame(*hazard, holds, found);
  return found;
}

std::vector<Gap> gaps_in(const FlowGraph& graph, const std::vector<int>& blocks, bool only_exits) {
  std::vector<Gap> gaps;
  for (int index : blocks) {
    const Block& block = graph.blocks[index];
    const bool exits = std::ranges::any_of(
        block.successors, [&](int next) { return !std::ranges::binary_search(blocks, next); });
    if (block.condition && (exits || !only_exits)) add_gaps(*block.condition, gaps);
  }
  return gaps;
}

Term value_of(Machine& machine, Gap gap, const State& state) {
  const Term high = machine.value(*gap.high, state);
  return machine.terms.arithmetic(smt::Op::subtract, high, machine.value(*gap.low, state));
}

Term falls(smt::Terms& terms, const TermList& before, const TermList& after) {
  Term result = terms.boolean(false);
  for (std::size_t i = std::min(before.size(), after.size()); i-- > 0;) {
    if (before[i]->sort != after[i]->sort) {
      result = terms.boolean(false);
      continue;
    }
    const Term less =
        before[i]->sort == terms.boolean_sort()
            ? terms.all({before[i], terms.negation(after[i])})
            : terms.all({terms.arithmetic(smt::Op::at_most, terms.integer(0), before[i]),
                         terms.arithmetic(smt::Op::less, after[i], before[i])});
    result = terms.any({less, terms.all({terms.equal(before[i], after[i]), result})});
  }
  return result;
}

}  // namespace seriatim::civl
