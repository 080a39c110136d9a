#include "civl/prover/query.hpp"

#include "smt/rewrite.hpp"

namespace seriatim::civl {
namespace {

// The lists of facts, turned round into a tree.
struct Branching {
  std::vector<const Facts*> later;
  TermList goals;
};
using Tree = std::unordered_map<const Facts*, Branching>;

Term failure_from(smt::Terms& terms, Tree& tree, const Facts* facts, bool is_whole,
                  TermList& hints) {
  TermList known;
  while (true) {
    if (facts && (is_whole || !facts->is_lemma))
      (facts->latest->op == smt::Op::hint ? hints : known).push_back(facts->latest);
    const Branching& here = tree[facts];
    if (here.later.size() != 1 || !here.goals.empty()) break;
    facts = here.later[0];
  }
  TermList ways;
  for (Term goal : tree[facts].goals) ways.push_back(terms.negation(goal));
  for (const Facts* later : tree[facts].later)
    ways.push_back(failure_from(terms, tree, later, is_whole, hints));
  known.push_back(terms.any(ways));
  return terms.all(known);
}

}  // namespace

Term some_goal_fails(Machine& machine, const std::vector<std::pair<const Facts*, Term>>& goals,
                     bool is_whole) {
  Tree tree{{nullptr, {}}};
  for (auto [facts, goal] : goals) {
    bool is_new = !tree.contains(facts);
    tree[facts].goals.push_back(goal);
    for (const Facts* each = facts; is_new; each = each->earlier) {
      is_new = !tree.contains(each->earlier);
      tree[each->earlier].later.push_back(each);
    }
  }
  TermList hints;
  const Term failure = failure_from(machine.terms, tree, nullptr, is_whole, hints);
  return is_whole || machine.terms.has_pools()
             ? smt::instantiate_pools(machine.terms, failure, hints, is_whole)
             : failure;
}

TermList split_goal(smt::Terms& terms, Term goal) {
  const std::size_t last = goal->op == smt::Op::forall ? goal->value : goal->arguments.size() - 1;
  TermList parts;
  if (goal->op == smt::Op::conjunction) {
    for (Term conjunct : goal->arguments)
      std::ranges::copy(split_goal(terms, conjunct), std::back_inserter(parts));
  } else if (goal->op == smt::Op::forall || goal->op == smt::Op::implication ||
             goal->op == smt::Op::disjunction) {
    TermList arguments = goal->arguments;
    for (Term part : split_goal(terms, goal->arguments[last])) {
      arguments[last] = part;
      parts.push_back(terms.rebuild(goal, arguments));
    }
  } else {
    parts = {goal};
  }
  return parts;
}

}  // namespace seriatim::civl
