// Existential quantifiers are what solvers are worst at, so the choices that an atomic action makes
// are eliminated where possible: by the one-point rule, (exists x. x = e and F) = F[e/x], and by
// splitting into cases, which brings more equations to the surface.
#include <algorithm>
#include <optional>

#include "smt/rewrite.hpp"

namespace seriatim::smt {
namespace {

constexpr int most_cases = 512;
constexpr std::size_t most_witnessed_instances = 16;

class Eliminator {
 public:
  Eliminator(Terms& terms, const Witnesses& witnesses) : terms_(terms), witnesses_(witnesses) {}

  Term eliminate(const TermList& candidates, Term formula) {
    const TermList constants = occurring(candidates, {formula});
    if (constants.empty()) return formula;
    TermList independent;
    TermList dependent;
    for (Term conjunct : conjuncts_in(formula))
      (depends(conjunct, constants) ? dependent : independent).push_back(conjunct);
    independent.push_back(eliminate_from(constants, dependent));
    return terms_.all(independent);
  }

 private:
  struct Solution {
    Term constant;
    Term value;
  };

  static bool depends(Term term, const TermList& constants) {
    return !occurring(constants, {term}).empty();
  }

  Term replace(Term formula, Term from, Term to) {
    Substitution replacement{{from, to}};
    return substitute(terms_, formula, replacement);
  }

  Term eliminate_from(const TermList& constants, TermList conjuncts) {
    const Term formula = terms_.all(conjuncts);
    // Equations whose other side is already known come first: they leave no chain of unknowns.
    for (const bool fully_known : {true, false}) {
      for (Term conjunct : conjuncts) {
        if (const std::optional<Solution> found = solve(conjunct, constants, fully_known)) {
          return eliminate(constants, replace(formula, found->constant, found->value));
        }
      }
    }
    if (cases_ >= most_cases) return quantify(constants, formula);
    const auto flag = std::ranges::find(constants, terms_.boolean_sort(), &Node::sort);
    if (flag != constants.end()) return split_on(*flag, constants, formula);
    if (const Term condition = condition_around_choice(formula, constants)) {
      return split_on(condition, constants, formula);
    }
    const auto disjunction = std::ranges::find(conjuncts, Op::disjunction, &Node::op);
    if (disjunction == conjuncts.end()) return quantify(constants, formula);
    TermList cases = (*disjunction)->arguments;
    cases_ += static_cast<int>(cases.size());
    for (Term& alternative : cases) {
      *disjunction = alternative;
      alternative = eliminate(constants, terms_.all(conjuncts));
    }
    return terms_.any(cases);
  }

  Term split_on(Term condition, const TermList& constants, Term formula) {
    cases_ += 2;
    TermList cases;
    for (const bool holds : {true, false}) {
      const Term decided = replace(formula, condition, terms_.boolean(holds));
      cases.push_back(eliminate(
          constants, terms_.all({holds ? condition : terms_.negation(condition), decided})));
    }
    return terms_.any(cases);
  }

  // The condition of an `ite` whose branches hold choices, or null.
  static Term condition_around_choice(Term formula, const TermList& constants) {
    Term condition = nullptr;
    for_each_subterm({formula}, [&](Term term) {
      if (!condition && term->op == Op::ite && term->is_closed() &&
          !occurring(constants, {term->arguments[1], term->arguments[2]}).empty()) {
        condition = term->arguments[0];
      }
      return !condition;
    });
    return condition;
  }

  // A value that the conjunct forces on one of the constants.
  std::optional<Solution> solve(Term conjunct, const TermList& constants, bool fully_known) {
    const bool denied = conjunct->op == Op::negation;
    const Term atom = denied ? conjunct->arguments[0] : conjunct;
    if (std::ranges::count(constants, atom) > 0) return Solution{atom, terms_.boolean(!denied)};
    if (conjunct->op != Op::equal) return std::nullopt;
    for (const int side : {0, 1}) {
      const Term other = conjunct->arguments[1 - side];
      if (fully_known && depends(other, constants)) continue;
      if (auto found = isolate(conjunct->arguments[side], other, constants)) return found;
    }
    return std::nullopt;
  }

  // Undoes the operations around a constant in `term`, given that the term equals `value`.
  std::optional<Solution> isolate(Term term, Term value, const TermList& constants) {
    if (std::ranges::count(constants, term) > 0) {
      return depends(value, {term}) ? std::nullopt : std::optional<Solution>({term, value});
    }
    if (!depends(term, constants)) return std::nullopt;
    const TermList& parts = term->arguments;
    if (term->op == Op::store) {
      TermList read(parts.begin(), parts.end() - 1);
      read[0] = value;
      return isolate(parts.back(), terms_.select(read), constants);
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Term inverse = nullptr;
      if (term->is(Symbol::Kind::constructor)) {
        inverse =
            terms_.apply(term->sort->constructors[term->symbol->constructor].fields[i], {value});
      } else if (term->op == Op::add) {
        inverse = terms_.arithmetic(Op::subtract, value, parts[1 - i]);
      } else if (term->op == Op::subtract) {
        inverse = i == 0 ? terms_.arithmetic(Op::add, value, parts[1])
                         : terms_.arithmetic(Op::subtract, parts[0], value);
      }
      if (auto found = inverse ? isolate(parts[i], inverse, constants) : std::nullopt) return found;
    }
    return std::nullopt;
  }

  // The witnesses' instances imply the quantifier, so they can stand beside it.
  Term quantify(const TermList& constants, Term formula) {
    TermList variables;
    Substitution abstraction;
    std::vector<Substitution> instances(1);
    for (Term constant : constants) {
      variables.push_back(terms_.bound(constant->symbol->name + '?', static_cast<int>(constant->id),
                                       constant->sort, constant->symbol->pools));
      abstraction[constant] = variables.back();
      std::vector<Substitution> extended;
      const auto known = witnesses_.find(constant);
      for (Term witness : known == witnesses_.end() ? TermList{} : known->second) {
        for (const Substitution& instance : instances) {
          if (extended.size() < most_witnessed_instances)
            extended.emplace_back(instance)[constant] = witness;
        }
      }
      instances = std::move(extended);
    }
    TermList cases;
    for (Substitution& instance : instances) cases.push_back(substitute(terms_, formula, instance));
    cases.push_back(
        terms_.quantifier(Op::exists, variables, substitute(terms_, formula, abstraction)));
    return terms_.any(cases);
  }

  Terms& terms_;
  const Witnesses& witnesses_;
  int cases_ = 0;
};

}  // namespace

Term exists(Terms& terms, const TermList& constants, Term formula, const Witnesses& witnesses) {
  return Eliminator(terms, witnesses).eliminate(constants, formula);
}

}  // namespace seriatim::smt
