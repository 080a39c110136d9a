#pragma once

#include <functional>

#include "smt/term.hpp"

namespace seriatim::smt {

// Replaces closed terms. `replacements` also remembers the work done, for the next call.
Term substitute(Terms& terms, Term term, Substitution& replacements);

// Replaces the variables of one quantifier in its body.
Term instantiate(Terms& terms, Term body, Substitution values);

// Visits each distinct subterm once, parents first, and enters it if the visit returns true.
void for_each_subterm(const TermList& roots, const std::function<bool(Term)>& visit);

// Those of the candidates that occur in the terms, in their given order.
TermList occurring(const TermList& candidates, const TermList& in);

// The operands of the conjunctions at the top of a formula.
TermList conjuncts_in(Term formula);

// Whether the goal is the fact, or an inequality that differs from it by a harmless constant. False
// proves nothing.
bool plainly_entails(Term fact, Term goal);

// That those of the terms that are integers are no further from zero than the limit.
Term all_within(Terms& terms, const TermList& values, int limit);

// Other values worth trying for a constant that is about to be quantified.
using Witnesses = std::unordered_map<Term, TermList>;

// A formula that says that some values of the constants satisfy the given one. Those that an
// equation determines, and boolean ones, are eliminated rather than quantified.
Term exists(Terms& terms, const TermList& constants, Term formula, const Witnesses& witnesses = {});

// Boogie's instantiation by pools. Each variable of a pooled quantifier is tried at the terms that
// the hints give its pools. The result is unsatisfiable only if the formula is. If it
// `is_generous`, the quantifiers stay, and each variable is also tried at the Skolem constants of
// its name.
Term instantiate_pools(Terms& terms, Term formula, const TermList& hints, bool is_generous);

}  // namespace seriatim::smt
