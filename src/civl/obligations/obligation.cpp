#include "civl/obligations/obligation.hpp"

#include "smt/rewrite.hpp"

namespace seriatim::civl {

Obligation* Ledger::add(Check check, Span where, const Facts* facts, Term goal) {
  TermList goals = smt::conjuncts_in(goal);
  std::erase_if(goals, [&](Term part) { return plainly_follows(facts, part); });
  if (!goals.empty())
    return &open.emplace_back(Obligation{check, where, facts, std::move(goals), group_, origin_});
  ++tally(check).by_inspection;
  return nullptr;
}

}  // namespace seriatim::civl
