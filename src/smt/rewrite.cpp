#include "smt/rewrite.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>

namespace seriatim::smt {
namespace {

Term replace_variables(Terms& terms, Term term, const TermList& variables, Substitution& done) {
  if (std::ranges::find_first_of(term->free, variables) == term->free.end()) return term;
  if (const auto known = done.find(term); known != done.end()) return known->second;
  TermList arguments;
  for (Term argument : term->arguments)
    arguments.push_back(replace_variables(terms, argument, variables, done));
  return done[term] = terms.rebuild(term, std::move(arguments));
}

// A term as some other term plus a number. The base of a number is null.
struct Offset {
  Term base;
  __extension__ __int128 amount;
};

Offset split(Term term) {
  Offset result{term, 0};
  while (result.base->op == Op::add || result.base->op == Op::subtract) {
    const Term left = result.base->arguments[0];
    const Term right = result.base->arguments[1];
    if (right->op != Op::integer) break;
    result.amount =
        result.base->op == Op::add ? result.amount + right->value : result.amount - right->value;
    result.base = left;
  }
  if (result.base->op == Op::integer) return {nullptr, result.amount + result.base->value};
  return result;
}

// low + gap.amount <= gap.base, over the integers.
struct Inequality {
  Term low;
  Offset gap;
};

std::optional<Inequality> as_inequality(Term atom) {
  if ((atom->op != Op::less && atom->op != Op::at_most) ||
      atom->arguments[0]->sort->kind != Sort::Kind::integer) {
    return std::nullopt;
  }
  const Offset low = split(atom->arguments[0]);
  const Offset high = split(atom->arguments[1]);
  return Inequality{low.base,
                    {high.base, low.amount - high.amount + (atom->op == Op::less ? 1 : 0)}};
}

}  // namespace

Term substitute(Terms& terms, Term term, Substitution& replacements) {
  if (const auto known = replacements.find(term); known != replacements.end()) return known->second;
  if (term->arguments.empty()) return term;
  TermList arguments;
  for (Term argument : term->arguments)
    arguments.push_back(substitute(terms, argument, replacements));
  return replacements[term] = terms.rebuild(term, std::move(arguments));
}

Term instantiate(Terms& terms, Term body, Substitution values) {
  TermList variables;
  for (auto [variable, value] : values) variables.push_back(variable);
  return replace_variables(terms, body, variables, values);
}

void for_each_subterm(const TermList& roots, const std::function<bool(Term)>& visit) {
  absl::flat_hash_set<Term> seen;
  TermList pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const Term term = pending.back();
    pending.pop_back();
    if (seen.insert(term).second && visit(term)) {
      pending.insert(pending.end(), term->arguments.rbegin(), term->arguments.rend());
    }
  }
}

TermList occurring(const TermList& candidates, const TermList& in) {
  if (candidates.empty()) return {};
  // A term is younger than its parts, so older ones need no search.
  const std::uint32_t oldest = std::ranges::min(candidates, {}, &Node::id)->id;
  absl::flat_hash_set<Term> present;
  for_each_subterm(in,
                   [&](Term term) { return term->id >= oldest && present.insert(term).second; });
  TermList found = candidates;
  std::erase_if(found, [&](Term candidate) { return !present.contains(candidate); });
  return found;
}

TermList conjuncts_in(Term formula) {
  if (formula->op != Op::conjunction) return formula->is_true() ? TermList{} : TermList{formula};
  TermList conjuncts;
  for_each_subterm({formula}, [&](Term term) {
    if (term->op != Op::conjunction) conjuncts.push_back(term);
    return term->op == Op::conjunction;
  });
  return conjuncts;
}

Term all_within(Terms& terms, const TermList& values, int limit) {
  TermList bounds;
  for (Term value : values) {
    if (value->sort != terms.integer_sort() || value->op == Op::integer) continue;
    bounds.push_back(terms.arithmetic(Op::at_most, terms.integer(-limit), value));
    bounds.push_back(terms.arithmetic(Op::at_most, value, terms.integer(limit)));
  }
  return terms.all(bounds);
}

bool plainly_entails(Term fact, Term goal) {
  if (fact == goal || fact->is_false()) return true;
  const std::optional<Inequality> known = as_inequality(fact);
  const std::optional<Inequality> wanted = known ? as_inequality(goal) : std::nullopt;
  return wanted && known->low == wanted->low && known->gap.base == wanted->gap.base &&
         known->gap.amount >= wanted->gap.amount;
}

}  // namespace seriatim::smt
