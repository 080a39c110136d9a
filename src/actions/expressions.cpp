#include <fmt/core.h>

#include <charconv>
#include <limits>

#include "actions/compiler.hpp"
#include "actions/data.hpp"

namespace seriatim::actions {
namespace {

using civl::Operator;
using civl::Span;
using civl::Type;
using Kind = civl::Expr::Kind;

// Both keep recursion within the stack.
constexpr int tallest_calls = 12'000;
constexpr std::size_t deepest_value = 10'000;
constexpr std::size_t most_enumerated = 1024;
constexpr std::size_t most_instances = 2'000;

Code constant(Value value) {
  return [value = std::move(value)](Frame&) { return value; };
}

Value literal(const civl::Expr& expr) {
  std::int64_t number = 0;
  if (std::from_chars(expr.text.data(), expr.text.data() + expr.text.size(), number).ec !=
      std::errc()) {
    throw Fault{expr.span, "this number needs more than 64 bits"};
  }
  return number;
}

Value within_depth(Value value, Span where) {
  if (value.depth() <= deepest_value) return value;
  throw Fault{where, "this value nests more than 10,000 deep: keep a long list in a Vec"};
}

void note_unset_entries(const Frame& frame, const Value& map,
                        std::span<const std::vector<Value>> keys) {
  if (frame.noting(map).is_null() || keys.empty()) return;
  note_unset_entries(frame, maps::fallback_of(map), keys.subspan(1));
  for (const Value& key : keys[0]) note_unset_entries(frame, maps::get(map, key), keys.subspan(1));
}

// By constructor: the place of the field with this name, or -1.
std::vector<int> places_of_field(const Type* type, const std::string& name) {
  std::vector<int> places;
  for (const civl::Function* constructor : type->declaration->constructors) {
    const auto& fields = constructor->parameters;
    const auto found = std::ranges::find(fields, name, &civl::Variable::name);
    places.push_back(found == fields.end() ? -1 : static_cast<int>(found - fields.begin()));
  }
  return places;
}

}  // namespace

std::int64_t constructor_number(const civl::Function& constructor) {
  const auto& all = constructor.constructs->constructors;
  return std::ranges::find(all, &constructor) - all.begin();
}

bool is_vector(const Type* type) { return type->is_builtin("Vec") || type->is_builtin("Seq"); }

Value calculate(Operator op, const Value& left, const Value& right, Span where) {
  const std::int64_t a = integer_of(left, where);
  const std::int64_t b = integer_of(right, where);
  std::int64_t result = 0;
  bool overflows = false;
  switch (op) {
    case Operator::less:
      return a < b;
    case Operator::at_most:
      return a <= b;
    case Operator::greater:
      return a > b;
    case Operator::at_least:
      return a >= b;
    case Operator::add:
      overflows = __builtin_add_overflow(a, b, &result);
      break;
    case Operator::subtract:
      overflows = __builtin_sub_overflow(a, b, &result);
      break;
    case Operator::multiply:
      overflows = __builtin_mul_overflow(a, b, &result);
      break;
    default: {
      if (b == 0) return {};
      if (b == -1) return calculate(Operator::multiply, a, op == Operator::divide ? -1 : 0, where);
      // As in SMT-LIB, the remainder is never negative.
      const bool borrows = a % b < 0;
      if (op == Operator::divide) return a / b - (borrows ? (b > 0 ? 1 : -1) : 0);
      return !borrows ? a % b : b > 0 ? a % b + b : a % b - b;
    }
  }
  if (overflows) throw Fault{where, "this result needs more than 64 bits"};
  return result;
}

const Type* Compiler::type_in(const Type* type, const Scope& scope) const {
  return scope.type_arguments.empty() ? type : types().instantiate(type, scope.type_arguments);
}

civl::TypeList Compiler::type_arguments_of(Term application) const {
  civl::TypeList arguments = application->type_arguments;
  for (const Type*& type : arguments) type = type_in(type, *application.scope);
  return arguments;
}

std::vector<Value> Compiler::tuples_of(std::span<const Type* const> parts, int depth) const {
  if (parts.empty()) return {Value::array(std::vector<Value>())};
  const std::vector<Value> lasts = values_of(parts.back(), depth);
  std::vector<Value> tuples;
  if (lasts.empty()) return tuples;
  for (const Value& front : tuples_of(parts.first(parts.size() - 1), depth)) {
    for (const Value& last : lasts) {
      std::vector<Value> items(front.items().begin(), front.items().end());
      items.push_back(last);
      tuples.push_back(Value::array(std::move(items)));
    }
    if (tuples.size() > most_enumerated) return {};
  }
  return tuples;
}

std::vector<Value> Compiler::values_of(const Type* type, int depth) const {
  constexpr int deepest = 8;
  if (type->kind == Type::Kind::boolean) return {false, true};
  if (!type->is_datatype() || is_vector(type) || depth > deepest) return {};
  std::vector<Value> values;
  for (const civl::Function* constructor : type->declaration->constructors) {
    civl::TypeList fields;
    for (const civl::Variable* field : constructor->parameters) {
      fields.push_back(types().instantiate(field->type, type->arguments));
    }
    const std::vector<Value> tuples = tuples_of(fields, depth + 1);
    if (tuples.empty()) return {};
    for (const Value& tuple : tuples) {
      values.push_back(records::make(constructor_number(*constructor),
                                     {tuple.items().begin(), tuple.items().end()}));
    }
  }
  return values;
}

std::vector<Value> Compiler::keys_of(const Type* map) const {
  const std::span indices = std::span(map->arguments).first(map->arguments.size() - 1);
  return indices.size() == 1 ? values_of(indices[0]) : tuples_of(indices, 0);
}

Term Compiler::inlined(Term term) {
  if (term->kind == Kind::coercion) return inlined(term[0]);
  if (term->kind == Kind::variable) {
    const auto alias = term.scope->aliases.find(term->variable);
    return alias == term.scope->aliases.end() ? term : inlined(alias->second);
  }
  if (term->kind != Kind::apply || !term->function->body || term->function->recursion) return term;
  if (inlined_scopes_.size() > 100 * most_instances)
    throw Fault{term->span, "this is too large to analyse"};
  Scope& scope =
      inlined_scopes_.emplace_back(Scope{term.scope->frame_size, type_arguments_of(term)});
  for (std::size_t i = 0; i < term->operands.size(); ++i) {
    scope.aliases.emplace(term->function->parameters[i], term[i]);
  }
  return inlined({term->function->body, &scope});
}

Value Compiler::evaluate(const civl::Expr& expr) {
  std::size_t size = 0;
  Scope scope{&size};
  const Code code = compile({&expr, &scope});
  Frame frame{.slots = std::vector<Value>(size)};
  return code(frame);
}

Code Compiler::compile(Term term) {
  const Span where = term->span;
  if (type_of(term)->kind == Type::Kind::real) throw Fault{where, "real numbers cannot be run"};
  switch (term->kind) {
    case Kind::boolean:
      return constant(term->text == "true");
    case Kind::integer:
      return constant(literal(*term.expr));
    case Kind::variable:
      return variable(term);
    case Kind::apply:
      return application(term);
    case Kind::negation:
      return
          [where, a = compile(term[0])](Frame& frame) { return Value(!truth_of(a(frame), where)); };
    case Kind::minus:
      return [where, a = compile(term[0])](Frame& frame) {
        return calculate(Operator::subtract, 0, a(frame), where);
      };
    case Kind::binary:
      return binary(term);
    case Kind::conditional:
      return [where, test = compile(term[0]), yes = compile(term[1]), no = compile(term[2])](
                 Frame& frame) { return truth_of(test(frame), where) ? yes(frame) : no(frame); };
    case Kind::select:
      return select(term);
    case Kind::update:
      return updated_map(term, term->operands.size() - 2, compile(term.last()));
    case Kind::field:
      return field(term);
    case Kind::field_update:
      return updated_field(term, compile(term[1]));
    case Kind::is:
      return [where, a = compile(term[0]), wanted = constructor_number(*term->function),
              only = term->function->constructs->constructors.size() == 1](Frame& frame) {
        return Value(only || records::constructor_of(specified(a(frame), where)) == wanted);
      };
    case Kind::forall:
    case Kind::exists:
      return quantifier(term);
    case Kind::lambda:
      return lambda(term);
    case Kind::let:
      return let(term);
    case Kind::coercion:
    case Kind::to_int:
      return compile(term[0]);
    default:
      throw Fault{where, "this cannot be run"};
  }
}

Code Compiler::in_full(Term term) {
  std::vector<std::vector<Value>> keys;  // For each level of maps.
  for (const Type* type = type_of(term); type->kind == Type::Kind::map;
       type = type->arguments.back())
    keys.push_back(keys_of(type));
  if (keys.empty()) return compile(term);
  return [keys = std::move(keys), code = compile(term)](Frame& frame) {
    Value map = code(frame);
    note_unset_entries(frame, map, keys);
    return map;
  };
}

Code Compiler::variable(Term term) {
  const civl::Variable* variable = term->variable;
  if (variable->kind == civl::Variable::Kind::constant) {
    if (variable->initialiser) return constant(evaluate(*variable->initialiser));
    throw Fault{term->span,
                fmt::format("the constant `{0}` has no value: declare it as `const {0}:{1} := …;`",
                            variable->name, to_string(variable->type))};
  }
  const auto alias = term.scope->aliases.find(variable);
  if (alias != term.scope->aliases.end()) return compile(alias->second);
  return [slot = term.scope->slot_of(variable)](Frame& frame) { return frame[slot]; };
}

Code Compiler::binary(Term term) {
  const Span where = term->span;
  const Operator op = term->op;
  Code a = in_full(term[0]);
  Code b = in_full(term[1]);
  if (op == Operator::conjunction || op == Operator::disjunction || op == Operator::implies) {
    return [where, op, a = std::move(a), b = std::move(b)](Frame& frame) {
      const bool decides = truth_of(a(frame), where) == (op == Operator::disjunction);
      return decides ? Value(op != Operator::conjunction) : b(frame);
    };
  }
  if (op == Operator::equal || op == Operator::unequal || op == Operator::iff) {
    // In a type with few values, an unspecified one cannot differ from them all.
    const bool few = !values_of(type_of(term[0])).empty();
    return [where, op, few, a = std::move(a), b = std::move(b)](Frame& frame) {
      const Value left = a(frame);
      const Value right = b(frame);
      if (few) specified(left.is_null() ? left : right, where);
      return Value(equal(frame, left, right, where) == (op != Operator::unequal));
    };
  }
  return [where, op, a = std::move(a), b = std::move(b)](Frame& frame) {
    const Value left = a(frame);
    return frame.noting(calculate(op, left, b(frame), where));
  };
}

Code Compiler::key(Term indexing, std::size_t indices) {
  std::vector<Code> parts;
  for (std::size_t i = 1; i <= indices; ++i) parts.push_back(compile(indexing[i]));
  return [where = indexing->span, parts = std::move(parts)](Frame& frame) {
    std::vector<Value> items;
    for (const Code& part : parts) {
      Value item = part(frame);
      equal(frame, item, item, where);  // Looking a key up compares it.
      if (parts.size() == 1) return item;
      items.push_back(std::move(item));
    }
    return Value::array(std::move(items));
  };
}

Code Compiler::select(Term term) {
  const Span where = term->span;
  if (term[0]->kind == Kind::field && is_vector(type_of(term[0][0]))) {
    return [where, vector = compile(term[0][0]), index = compile(term[1])](Frame& frame) {
      return frame.noting(
          vectors::nth(specified(vector(frame), where), integer_of(index(frame), where)));
    };
  }
  return [where, map = compile(term[0]), at = key(term, term->operands.size() - 1)](Frame& frame) {
    return frame.noting(maps::get(specified(map(frame), where), at(frame)));
  };
}

Code Compiler::updated_map(Term indexing, std::size_t indices, Code value) {
  return [where = indexing->span, map = compile(indexing[0]), at = key(indexing, indices),
          value = std::move(value), all = keys_of(type_of(indexing[0]))](Frame& frame) {
    return maps::normalised(maps::with(specified(map(frame), where), at(frame), value(frame)), all);
  };
}

Code Compiler::field(Term term) {
  const Span where = term->span;
  const Type* type = type_of(term[0]);
  if (is_vector(type)) {
    return [where, whole = compile(term[0]), wants_length = term->text == "len"](Frame& frame) {
      const Value vector = specified(whole(frame), where);
      if (wants_length) return Value(vectors::length_of(vector));
      Value map = maps::constant({});
      for (std::int64_t i = 0; i < vectors::length_of(vector); ++i)
        map = maps::with(map, i, vectors::nth(vector, i));
      return map;
    };
  }
  return [whole = compile(term[0]), places = places_of_field(type, term->text)](Frame& frame) {
    const Value record = whole(frame);
    const int place = record.is_array() ? places[records::constructor_of(record)] : -1;
    return frame.noting(place < 0 ? Value() : records::fields_of(record)[place]);
  };
}

Code Compiler::updated_field(Term access, Code value) {
  const Type* type = type_of(access[0]);
  if (is_vector(type))
    throw Fault{access->span, "change a vector with the Vec_ functions, not by its fields"};
  return [where = access->span, whole = compile(access[0]), value = std::move(value),
          places = places_of_field(type, access->text)](Frame& frame) {
    const Value record = specified(whole(frame), where);
    const std::int64_t constructor = records::constructor_of(record);
    if (places[constructor] < 0) throw Fault{where, "this value has no such field to set"};
    std::vector<Value> fields(records::fields_of(record).begin(), records::fields_of(record).end());
    fields[places[constructor]] = value(frame);
    return within_depth(records::make(constructor, std::move(fields)), where);
  };
}

Code Compiler::stored(Term path, Code value) {
  if (path->kind == Kind::variable) return value;
  return stored(path[0], path->kind == Kind::field
                             ? updated_field(path, std::move(value))
                             : updated_map(path, path->operands.size() - 1, std::move(value)));
}

Code Compiler::application(Term term) {
  const civl::Function& function = *term->function;
  std::vector<Code> arguments;
  for (std::size_t i = 0; i < term->operands.size(); ++i) arguments.push_back(compile(term[i]));
  if (function.constructs && !is_vector(type_of(term))) {
    return [where = term->span, number = constructor_number(function),
            arguments = std::move(arguments)](Frame& frame) {
      if (arguments.empty()) return Value(number);
      std::vector<Value> fields;
      fields.reserve(arguments.size() + 1);
      for (const Code& argument : arguments) fields.push_back(argument(frame));
      return within_depth(records::make(number, std::move(fields)), where);
    };
  }
  if (function.body) return call(term, std::move(arguments));
  if (Code code = function.from_library ? built_in(term, arguments) : nullptr) return code;
  throw Fault{term->span, fmt::format("`{}` has no body, so it cannot be run", function.name.text)};
}

Code Compiler::call(Term term, std::vector<Code> arguments) {
  const civl::Function& function = *term->function;
  const auto [entry, added] = instances_.try_emplace({&function, type_arguments_of(term)});
  Instance& instance = entry->second;
  try {
    if (instances_.size() > most_instances) throw Fault{term->span, "this uses too many functions"};
    if (added) {
      Scope scope{&instance.frame_size, entry->first.second};
      for (const civl::Variable* parameter : function.parameters) scope.slot_of(parameter);
      instance.body = compile({function.body, &scope});
    }
  } catch (const Fault& fault) {
    instance.fault = fault;
  }
  // A fault in the library's text is shown at the user's.
  const auto placed = [where = term->span, hidden = function.from_library](const Fault& fault) {
    return Fault{hidden ? where : fault.where, fault.cause};
  };
  if (instance.fault) throw placed(*instance.fault);
  return [&instance, placed, where = term->span, height = function.body->height + 2,
          arguments = std::move(arguments)](Frame& frame) {
    frame.spend(1, where);
    if (instance.fault) throw placed(*instance.fault);  // It was found after a recursive call.
    if ((frame.height += height) > tallest_calls)
      throw Fault{where, "this recursion goes too deep"};
    const std::size_t top = frame.slots.size();
    for (const Code& argument : arguments) frame.slots.push_back(argument(frame));
    frame.slots.resize(top + instance.frame_size);
    const std::size_t outer = std::exchange(frame.base, top);
    Value result;
    try {
      result = instance.body(frame);
    } catch (const Fault& fault) {
      throw placed(fault);
    }
    frame.base = outer;
    frame.slots.resize(top);
    frame.height -= height;
    return result;
  };
}

}  // namespace seriatim::actions
