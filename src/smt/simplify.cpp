// The constructors of terms. Each rewrite here is an equivalence, and takes constant time.
#include <algorithm>

#include "smt/term.hpp"

namespace seriatim::smt {
namespace {

bool is_number(Term term, std::int64_t value) {
  return term->op == Op::integer && term->value == value;
}

// The solver matches only applications, and never looks through a connective.
bool can_be_matched(Term term) {
  if (term->is_closed() || term->op == Op::bound) return true;
  const bool is_connective = Op::negation <= term->op && term->op <= Op::ite;
  return !is_connective && !term->is_quantifier() &&
         std::ranges::all_of(term->arguments, can_be_matched);
}

bool is_usable(Term pattern, const TermList& variables) {
  return std::ranges::all_of(pattern->arguments,
                             [](Term part) {
                               return !part->is_closed() && part->op != Op::bound &&
                                      can_be_matched(part);
                             }) &&
         std::ranges::all_of(variables, [&](Term variable) {
           return std::ranges::count(pattern->free, variable) > 0;
         });
}

}  // namespace

Term Terms::apply(const Symbol* symbol, TermList arguments) {
  if (symbol->kind == Symbol::Kind::tester || symbol->kind == Symbol::Kind::selector) {
    const Term value = arguments[0];
    const bool is_built = value->is(Symbol::Kind::constructor);
    const bool matches = is_built && value->symbol->constructor == symbol->constructor;
    if (symbol->kind == Symbol::Kind::selector) {
      if (matches) return value->arguments[symbol->field];
    } else if (is_built || value->sort->constructors.size() == 1) {
      return boolean(matches || !is_built);
    }
  }
  return intern({.op = Op::apply,
                 .sort = symbol->range,
                 .symbol = symbol,
                 .arguments = std::move(arguments)});
}

Term Terms::negation(Term a) {
  if (a->is_true() || a->is_false()) return boolean(a->is_false());
  return a->op == Op::negation ? a->arguments[0] : make(Op::negation, boolean_sort(), {a});
}

// Nested connectives are left nested: path conditions share their prefixes that way.
Term Terms::connect(Op op, const TermList& terms) {
  constexpr std::size_t lookback = 8;
  const Term neutral = boolean(op == Op::conjunction);
  const Term decisive = boolean(op != Op::conjunction);
  const auto denies = [](Term a, Term b) { return a->op == Op::negation && a->arguments[0] == b; };
  TermList kept;
  for (Term term : terms) {
    if (term == decisive) return decisive;
    bool repeated = term == neutral;
    for (std::size_t i = kept.size() - std::min(kept.size(), lookback); i < kept.size(); ++i) {
      if (denies(term, kept[i]) || denies(kept[i], term)) return decisive;
      repeated |= term == kept[i];
    }
    if (!repeated) kept.push_back(term);
  }
  if (kept.size() <= 1) return kept.empty() ? neutral : kept[0];
  return make(op, boolean_sort(), std::move(kept));
}

Term Terms::implies(Term a, Term b) {
  if (a->is_false() || b->is_true() || a == b) return boolean(true);
  if (a->is_true()) return b;
  return b->is_false() ? negation(a) : make(Op::implication, boolean_sort(), {a, b});
}

Term Terms::equal(Term a, Term b) {
  if (a == b) return boolean(true);
  if (a->op == Op::integer && b->op == Op::integer) return boolean(false);
  if (a->is_true() || a->is_false()) std::swap(a, b);
  if (b->is_true()) return a;
  if (b->is_false()) return negation(a);
  if (a->is(Symbol::Kind::constructor) && b->is(Symbol::Kind::constructor) &&
      a->symbol != b->symbol) {
    return boolean(false);
  }
  return make(Op::equal, boolean_sort(), {a, b});
}

Term Terms::ite(Term condition, Term yes, Term no) {
  if (condition->is_true() || yes == no) return yes;
  if (condition->is_false()) return no;
  if (condition->op == Op::negation) return ite(condition->arguments[0], no, yes);
  if (yes->is_true()) return any({condition, no});
  if (yes->is_false()) return all({negation(condition), no});
  if (no->is_true()) return implies(condition, yes);
  if (no->is_false()) return all({condition, yes});
  return make(Op::ite, yes->sort, {condition, yes, no});
}

Term Terms::arithmetic(Op op, Term a, Term b) {
  const bool compares = op == Op::less || op == Op::at_most;
  if (compares && a == b) return boolean(op == Op::at_most);
  if (a->op == Op::integer && b->op == Op::integer) {
    if (compares) return boolean(a->value < b->value);
    std::int64_t result = 0;
    if ((op == Op::add && !__builtin_add_overflow(a->value, b->value, &result)) ||
        (op == Op::subtract && !__builtin_sub_overflow(a->value, b->value, &result)) ||
        (op == Op::multiply && !__builtin_mul_overflow(a->value, b->value, &result))) {
      return integer(result);
    }
  }
  if ((op == Op::add || op == Op::subtract) && is_number(b, 0)) return a;
  if (op == Op::add && is_number(a, 0)) return b;
  return make(op, compares ? boolean_sort() : a->sort, {a, b});
}

Term Terms::convert(Op op, Term number) {
  const Sort* target = op == Op::to_int ? integer_sort() : real_sort();
  return number->sort == target ? number : make(op, target, {number});
}

// A read is not moved past a write to another index: the user's triggers may wait for that read.
Term Terms::select(TermList array_then_indices) {
  const Term array = array_then_indices[0];
  if (array->op == Op::constant_array) return array->arguments[0];
  if (array->op == Op::store && std::equal(array_then_indices.begin() + 1, array_then_indices.end(),
                                           array->arguments.begin() + 1)) {
    return array->arguments.back();
  }
  return make(Op::select, array->sort->arguments.back(), std::move(array_then_indices));
}

Term Terms::store(TermList array_indices_value) {
  const Sort* sort = array_indices_value[0]->sort;
  return make(Op::store, sort, std::move(array_indices_value));
}

Term Terms::constant_array(const Sort* sort, Term value) {
  return make(Op::constant_array, sort, {value});
}

Term Terms::quantifier(Op op, TermList variables, Term body, const TermList& patterns_and_hints) {
  if (std::ranges::find_first_of(variables, body->free) == variables.end()) return body;
  TermList arguments = variables;
  arguments.push_back(body);
  for (Term annotation : patterns_and_hints) {
    if (annotation->op == Op::hint || is_usable(annotation, variables))
      arguments.push_back(annotation);
  }
  return intern({.op = op,
                 .sort = boolean_sort(),
                 .value = static_cast<std::int64_t>(variables.size()),
                 .arguments = std::move(arguments)});
}

Term Terms::rebuild(Term term, TermList arguments) {
  if (arguments == term->arguments) return term;
  switch (term->op) {
    case Op::apply:
      return apply(term->symbol, std::move(arguments));
    case Op::negation:
      return negation(arguments[0]);
    case Op::conjunction:
    case Op::disjunction:
      return connect(term->op, arguments);
    case Op::implication:
      return implies(arguments[0], arguments[1]);
    case Op::equal:
      return equal(arguments[0], arguments[1]);
    case Op::ite:
      return ite(arguments[0], arguments[1], arguments[2]);
    case Op::select:
      return select(std::move(arguments));
    case Op::forall:
    case Op::exists:
      return quantifier(term->op, {arguments.begin(), arguments.begin() + term->value},
                        arguments[term->value],
                        {arguments.begin() + term->value + 1, arguments.end()});
    default:
      if (Op::add <= term->op && term->op <= Op::at_most)
        return arithmetic(term->op, arguments[0], arguments[1]);
      return intern({.op = term->op,
                     .sort = term->sort,
                     .symbol = term->symbol,
                     .arguments = std::move(arguments)});
  }
}

}  // namespace seriatim::smt
