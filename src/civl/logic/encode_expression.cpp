#include <charconv>
#include <utility>

#include "civl/logic/encoder.hpp"

namespace seriatim::civl {

using Kind = Expr::Kind;
using smt::Op;

TermList Encoder::encode(const std::vector<Expr*>& exprs, const Scope& scope) {
  TermList encoded;
  encoded.reserve(exprs.size());
  for (const Expr* expr : exprs) encoded.push_back(encode(*expr, scope));
  return encoded;
}

Term Encoder::encode(const Expr& expr, const Scope& scope) {
  switch (expr.kind) {
    case Kind::boolean:
      return terms_.boolean(expr.text == "true");
    case Kind::integer:
      if (std::int64_t value = 0;
          std::from_chars(expr.text.data(), expr.text.data() + expr.text.size(), value).ec ==
          std::errc()) {
        return terms_.integer(value);
      }
      [[fallthrough]];
    case Kind::real:
      return terms_.apply(terms_.builtin(expr.text, sort_of(expr.type)), {});
    case Kind::variable:
      return encode_variable(*expr.variable, scope);
    case Kind::binary:
      return encode_binary(expr, scope);
    case Kind::old:
      return encode(*expr.operands[0], {scope.locals, scope.old, scope.old, scope.types});
    case Kind::forall:
    case Kind::exists:
    case Kind::lambda:
    case Kind::let:
      return encode_binder(expr, scope);
    default:
      break;
  }
  TermList operands = encode(expr.operands, scope);
  switch (expr.kind) {
    case Kind::apply: {
      if (expr.function->constructs)
        return construct(type_of(expr, scope), *expr.function, std::move(operands));
      TypeList types = expr.type_arguments;
      for (const Type*& type : types) type = program_.types.instantiate(type, scope.types);
      return apply(*expr.function, types, std::move(operands));
    }
    case Kind::negation:
      return terms_.negation(operands[0]);
    case Kind::minus:
      return terms_.arithmetic(Op::subtract,
                               operands[0]->sort == terms_.real_sort()
                                   ? terms_.convert(Op::to_real, terms_.integer(0))
                                   : terms_.integer(0),
                               operands[0]);
    case Kind::conditional:
      return terms_.ite(operands[0], operands[1], operands[2]);
    case Kind::select:
      return terms_.select(std::move(operands));
    case Kind::update:
      return terms_.store(std::move(operands));
    case Kind::field:
      return field_of(type_of(*expr.operands[0], scope), operands[0], expr.text);
    case Kind::field_update:
      return with_field(type_of(expr, scope), operands[0], expr.text, operands[1]);
    case Kind::is:
      return is_built_by(type_of(*expr.operands[0], scope), *expr.function, operands[0]);
    case Kind::to_int:
      return terms_.convert(Op::to_int, operands[0]);
    case Kind::to_real:
      return terms_.convert(Op::to_real, operands[0]);
    default:
      return operands[0];
  }
}

Term Encoder::encode_variable(const Variable& variable, const Scope& scope) {
  if (variable.is_global()) return (*scope.now)[&variable];
  if (variable.kind == Variable::Kind::constant) {
    Term& value = constants_[&variable];
    if (!value)
      value = variable.initialiser ? encode_apart(*variable.initialiser, {}) : fresh(variable);
    return value;
  }
  for (auto binding = bound_.rbegin(); binding != bound_.rend(); ++binding) {
    if (binding->first == &variable) return binding->second;
  }
  const auto local = scope.locals->find(&variable);
  // A goto may have jumped over its declaration.
  return local == scope.locals->end() ? fresh(variable, scope.types) : local->second;
}

Term Encoder::encode_binary(const Expr& expr, const Scope& scope) {
  const Term a = encode(*expr.operands[0], scope);
  const Term b = encode(*expr.operands[1], scope);
  switch (expr.op) {
    case Operator::iff:
    case Operator::equal:
      return terms_.equal(a, b);
    case Operator::unequal:
      return terms_.negation(terms_.equal(a, b));
    case Operator::implies:
      return terms_.implies(a, b);
    case Operator::conjunction:
      return terms_.all({a, b});
    case Operator::disjunction:
      return terms_.any({a, b});
    case Operator::less:
      return terms_.arithmetic(Op::less, a, b);
    case Operator::at_most:
      return terms_.arithmetic(Op::at_most, a, b);
    case Operator::greater:
      return terms_.arithmetic(Op::less, b, a);
    case Operator::at_least:
      return terms_.arithmetic(Op::at_most, b, a);
    case Operator::add:
      return terms_.arithmetic(Op::add, a, b);
    case Operator::subtract:
      return terms_.arithmetic(Op::subtract, a, b);
    case Operator::multiply:
      return terms_.arithmetic(Op::multiply, a, b);
    case Operator::divide:
      return terms_.arithmetic(Op::divide, a, b);
    case Operator::modulo:
      return terms_.arithmetic(Op::modulo, a, b);
    default:
      return terms_.arithmetic(Op::real_divide, terms_.convert(Op::to_real, a),
                               terms_.convert(Op::to_real, b));
  }
}

// A variable is told from those around it by its depth, so no expansion of a function captures one.
TermList Encoder::bind(const std::vector<Variable*>& variables, const TypeList& types) {
  TermList made;
  for (const Variable* variable : variables) {
    const smt::Sort* sort = sort_of(program_.types.instantiate(variable->type, types));
    made.push_back(terms_.bound(variable->name, depth_++, sort, pools_of(*variable)));
    bound_.emplace_back(variable, made.back());
  }
  return made;
}

Term Encoder::encode_binder(const Expr& expr, const Scope& scope) {
  const std::size_t outer = bound_.size();
  const int outer_depth = depth_;
  TermList variables;
  if (expr.kind == Kind::let) {
    for (std::size_t i = 0; i < expr.bound.size(); ++i)
      bound_.emplace_back(expr.bound[i], encode(*expr.operands[i], scope));
  } else {
    variables = bind(expr.bound, scope.types);
  }
  Term result = encode(*expr.operands.back(), scope);
  if (expr.kind == Kind::lambda) result = terms_.lambda(variables, result);
  if (expr.kind == Kind::forall || expr.kind == Kind::exists) {
    TermList annotations = hints(expr.attributes, scope);
    for (const std::vector<Expr*>& trigger : expr.triggers)
      annotations.push_back(terms_.pattern(encode(trigger, scope)));
    result = terms_.quantifier(expr.kind == Kind::forall ? Op::forall : Op::exists, variables,
                               result, annotations);
  }
  bound_.resize(outer);
  depth_ = outer_depth;
  return result;
}

// For an expression that mentions nothing around the one being encoded.
Term Encoder::encode_apart(const Expr& expr, const TypeList& types) {
  const int outer_depth = std::exchange(depth_, 0);
  const Term result = encode(expr, {.types = types});
  depth_ = outer_depth;
  return result;
}

TermList Encoder::hints(const Attributes& attributes, const Scope& scope) {
  TermList found;
  for (const Attribute& attribute : attributes.all) {
    if (attribute.name == "add_to_pool")
      found.push_back(terms_.hint(attribute.labels[0], encode(attribute.values, scope)));
  }
  return found;
}

}  // namespace seriatim::civl
