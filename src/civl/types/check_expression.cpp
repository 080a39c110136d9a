#include <fmt/core.h>

#include "civl/syntax/walk.hpp"
#include "civl/types/checker.hpp"
#include "report/wording.hpp"

namespace seriatim::civl {

using Kind = Expr::Kind;

const Type* Checker::fail(const char* kind, Span where, std::string message) {
  failed_ = true;
  diagnostics_.error(kind, where, std::move(message));
  return unifier_.fresh();
}

TypeList Checker::fresh_types(std::size_t count) {
  TypeList types(count);
  for (const Type*& type : types) type = unifier_.fresh();
  return types;
}

void Checker::bring_into_scope(Variable& variable, std::size_t scope_start) {
  for (std::size_t i = scope_start; i < scope_.size(); ++i) {
    if (scope_[i].first != variable.name) continue;
    fail("name", variable.span, fmt::format("`{}` is declared twice", variable.name));
  }
  if (!variable.written_type) {
    variable.type = unifier_.fresh();
    open_types_.emplace_back(&variable.type, variable.span);
  } else if (!variable.type) {
    variable.type = resolve(*variable.written_type);
  }
  scope_.emplace_back(variable.name, &variable);
}

void Checker::require(Expr& expr, const Type* wanted) {
  const Type* found = infer(expr);
  if (wanted) require_same(expr.span, found, wanted);
  failed_ |= !wanted;
}

void Checker::require_same(Span where, const Type* found, const Type* wanted) {
  if (unifier_.unify(found, wanted)) return;
  fail("type", where,
       fmt::format("expected `{}`, but this is `{}`", to_string(unifier_.resolve(wanted)),
                   to_string(unifier_.resolve(found))));
}

const Type* Checker::infer(Expr& expr) {
  expr.type = infer_kind(expr);
  if (!Unifier::is_complete(expr.type)) open_types_.emplace_back(&expr.type, expr.span);
  return expr.type;
}

const Type* Checker::infer_number(Expr& operand) {
  numbers_.push_back(&operand);
  return infer(operand);
}

const Type* Checker::infer_kind(Expr& expr) {
  const Types& types = program_.types;
  const std::vector<Expr*>& operands = expr.operands;
  switch (expr.kind) {
    case Kind::boolean:
      return types.boolean();
    case Kind::integer:
      return types.integer();
    case Kind::real:
      return types.real();
    case Kind::variable:
      return infer_variable(expr);
    case Kind::apply:
      return infer_application(expr);
    case Kind::negation:
      require(*operands[0], types.boolean());
      return types.boolean();
    case Kind::minus:
      return infer_number(*operands[0]);
    case Kind::binary:
      return infer_binary(expr);
    case Kind::conditional:
      require(*operands[0], types.boolean());
      require(*operands[2], infer(*operands[1]));
      return operands[1]->type;
    case Kind::select:
    case Kind::update:
      return infer_indexing(expr);
    case Kind::field:
    case Kind::field_update:
      return infer_field(expr);
    case Kind::is:
      return infer_test(expr);
    case Kind::old:
      if (states_ != States::two) fail("name", expr.span, "`old` has no meaning here");
      return infer(*operands[0]);
    case Kind::to_int:
      require(*operands[0], types.real());
      return types.integer();
    case Kind::to_real:
      require(*operands[0], types.integer());
      return types.real();
    case Kind::coercion:
      require(*operands[0], resolve(*expr.written_type));
      return operands[0]->type;
    default:
      return infer_binder(expr);
  }
}

const Type* Checker::infer_variable(Expr& expr) {
  expr.variable = nullptr;
  for (std::size_t i = scope_.size(); i-- > 0 && !expr.variable;) {
    if (scope_[i].first == expr.text) expr.variable = scope_[i].second;
  }
  if (!expr.variable) expr.variable = globals_.find(expr.text, in_library_);
  if (!expr.variable)
    return fail("name", expr.span, fmt::format("`{}` is not declared", expr.text));
  if (expr.variable->is_global() && states_ == States::none) {
    fail("name", expr.span, fmt::format("the global variable `{}` cannot be used here", expr.text));
  }
  failed_ |= !expr.variable->type;
  return expr.variable->type ? expr.variable->type : unifier_.fresh();
}

bool Checker::check_arguments(const Name& name, const std::vector<Expr*>& arguments,
                              const std::vector<Variable*>& parameters,
                              const TypeList& type_arguments) {
  if (arguments.size() != parameters.size()) {
    fail("type", name.span,
         fmt::format("`{}` takes {}, but is given {}", name.text,
                     report::counted(parameters.size(), "argument"), arguments.size()));
    for (Expr* argument : arguments) infer(*argument);
    return false;
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type* wanted = parameters[i]->type;
    require(*arguments[i], wanted ? program_.types.instantiate(wanted, type_arguments) : nullptr);
  }
  return true;
}

const Type* Checker::infer_application(Expr& expr) {
  expr.function = functions_.find(expr.text, in_library_);
  if (!expr.function) {
    return fail(
        "name", expr.span,
        procedures_.find(expr.text, in_library_)
            ? fmt::format("`{}` is a procedure: call it in a statement of its own", expr.text)
            : fmt::format("the function `{}` is not declared", expr.text));
  }
  if (expr.type_arguments.empty()) {
    expr.type_arguments = fresh_types(expr.function->type_parameters.size());
    for (const Type*& type : expr.type_arguments) open_types_.emplace_back(&type, expr.span);
  }
  check_arguments({expr.text, expr.span}, expr.operands, expr.function->parameters,
                  expr.type_arguments);
  failed_ |= !expr.function->result;
  if (!expr.function->result) return unifier_.fresh();
  return program_.types.instantiate(expr.function->result, expr.type_arguments);
}

const Type* Checker::infer_binary(Expr& expr) {
  const Types& types = program_.types;
  Expr& left = *expr.operands[0];
  Expr& right = *expr.operands[1];
  const auto both = [&](const Type* type) {
    require(left, type);
    require(right, type);
    return type;
  };
  switch (expr.op) {
    case Operator::iff:
    case Operator::implies:
    case Operator::conjunction:
    case Operator::disjunction:
      return both(types.boolean());
    case Operator::equal:
    case Operator::unequal:
      require(right, infer(left));
      return types.boolean();
    case Operator::divide:
    case Operator::modulo:
      return both(types.integer());
    case Operator::real_divide:
      infer_number(left);
      infer_number(right);
      return types.real();
    case Operator::add:
    case Operator::subtract:
    case Operator::multiply:
      require(right, infer_number(left));
      return left.type;
    default:
      require(right, infer_number(left));
      return types.boolean();
  }
}

const Type* Checker::infer_indexing(Expr& expr) {
  const std::size_t indices = expr.operands.size() - (expr.kind == Kind::update ? 2 : 1);
  const Type* map = unifier_.resolve(infer(*expr.operands[0]));
  if (map->kind == Type::Kind::unknown) {
    unifier_.unify(map, program_.types.intern(
                            {.kind = Type::Kind::map, .arguments = fresh_types(indices + 1)}));
    map = unifier_.resolve(map);
  }
  if (map->kind != Type::Kind::map || map->arguments.size() != indices + 1) {
    return fail("type", expr.span,
                fmt::format("this is `{}`, not a map with {} {}", to_string(map), indices,
                            indices == 1 ? "index" : "indices"));
  }
  for (std::size_t i = 1; i < expr.operands.size(); ++i)
    require(*expr.operands[i], map->arguments[i - 1]);
  return expr.kind == Kind::update ? map : map->arguments.back();
}

const Type* Checker::infer_field(Expr& expr) {
  const Type* record = unifier_.resolve(infer(*expr.operands[0]));
  const Type* field = program_.types.field_type(record, expr.text);
  if (record->kind == Type::Kind::unknown) {
    if (failed_) return unifier_.fresh();
    return fail("type", expr.operands[0]->span,
                "the type of this must be written before its fields are used");
  }
  if (!field)
    return fail("type", expr.span,
                fmt::format("`{}` has no field `{}`", to_string(record), expr.text));
  if (expr.kind == Kind::field) return field;
  require(*expr.operands[1], field);
  return record;
}

const Type* Checker::infer_test(Expr& expr) {
  const Type* tested = unifier_.resolve(infer(*expr.operands[0]));
  expr.function = functions_.find(
      expr.text, in_library_ || (tested->declaration && tested->declaration->from_library));
  if (!expr.function || !expr.function->constructs) {
    return fail("name", expr.span, fmt::format("`{}` is not a constructor", expr.text));
  }
  require_same(expr.operands[0]->span, tested,
               program_.types.instantiate(expr.function->result,
                                          fresh_types(expr.function->type_parameters.size())));
  return program_.types.boolean();
}

const Type* Checker::infer_binder(Expr& expr) {
  if (!expr.type_parameters.empty() && &expr != generic_quantifier_) {
    return fail("type", expr.span,
                "quantifying over types is supported only at the top of an axiom");
  }
  for (std::size_t i = 0; i + 1 < expr.operands.size(); ++i) infer(*expr.operands[i]);
  const std::size_t outer = scope_.size();
  for (std::size_t i = 0; i < expr.bound.size(); ++i) {
    bring_into_scope(*expr.bound[i], outer);
    if (expr.kind == Kind::let) unifier_.unify(expr.bound[i]->type, expr.operands[i]->type);
  }
  Expr& body = *expr.operands.back();
  const Type* result = infer(body);
  if (expr.kind == Kind::lambda) {
    Type map{.kind = Type::Kind::map};
    for (const Variable* variable : expr.bound)
      map.arguments.push_back(variable->type ? variable->type : unifier_.fresh());
    map.arguments.push_back(result);
    result = program_.types.intern(map);
  } else if (expr.kind != Kind::let) {
    require_same(body.span, result, program_.types.boolean());
  }
  check_hints(expr.attributes);
  for (const std::vector<Expr*>& trigger : expr.triggers) {
    VariableSet missing(expr.bound.begin(), expr.bound.end());
    for (Expr* term : trigger) {
      infer(*term);
      walk(*term, [&](const Expr& part) {
        if (part.variable) missing.erase(part.variable);
      });
    }
    if (!missing.empty() && !failed_) {
      fail("type", trigger[0]->span,
           fmt::format("this trigger does not mention `{}`", (*missing.begin())->name));
    }
  }
  scope_.resize(outer);
  return result;
}

void Checker::check_hints(Attributes& attributes) {
  for (Attribute& attribute : attributes.all) {
    if (attribute.name != "add_to_pool") continue;
    if (attribute.labels.size() != 1)
      fail("syntax", attribute.span, "this needs the name of one pool");
    for (Expr* value : attribute.values) infer(*value);
  }
}

}  // namespace seriatim::civl
