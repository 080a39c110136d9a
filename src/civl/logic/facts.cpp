#include "civl/logic/facts.hpp"

#include <algorithm>

#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

constexpr int longest_look_back = 400;

smt::TermList listed_since(const Facts* start, const Facts* facts, bool hints) {
  smt::TermList found;
  for (; facts != start; facts = facts->earlier) {
    if ((facts->latest->op == smt::Op::hint) == hints && !facts->is_lemma)
      found.push_back(facts->latest);
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace

const Facts* Paths::add(const Facts* facts, smt::Term formula) {
  if (formula->is_true()) return facts;
  if (formula->op == smt::Op::conjunction) return add(facts, smt::conjuncts_in(formula));
  return &lists_.try_emplace({facts, formula}, Facts{facts, formula, facts ? facts->length + 1 : 1})
              .first->second;
}

const Facts* Paths::add(const Facts* facts, const smt::TermList& formulas) {
  for (smt::Term formula : formulas) facts = add(facts, formula);
  return facts;
}

const Facts* Paths::add_lemma(const Facts* facts, smt::Term conjunct) {
  return &lemmas_.emplace_back(Facts{facts, conjunct, facts ? facts->length + 1 : 1, true});
}

smt::Term Paths::since(const Facts* start, const Facts* facts) {
  return terms_.all(listed_since(start, facts, false));
}

const Facts* Paths::either(const Facts* a, const Facts* b) {
  const Facts* start = shared_start(a, b);
  const Facts* hinted = add(add(start, hints_since(start, a)), hints_since(start, b));
  return add(hinted, terms_.any({since(start, a), since(start, b)}));
}

const Facts* shared_start(const Facts* a, const Facts* b) {
  while (a && b && a != b) {
    const Facts*& longer = a->length > b->length ? a : b;
    longer = longer->earlier;
  }
  return a == b ? a : nullptr;
}

smt::TermList hints_since(const Facts* start, const Facts* facts) {
  return listed_since(start, facts, true);
}

bool plainly_follows(const Facts* facts, smt::Term goal) {
  if (goal->is_true()) return true;
  int looked = 0;
  for (const Facts* each = facts; each && ++looked < longest_look_back; each = each->earlier) {
    if (smt::plainly_entails(each->latest, goal)) return true;
  }
  return goal->op == smt::Op::implication && plainly_follows(facts, goal->arguments[1]);
}

}  // namespace seriatim::civl
