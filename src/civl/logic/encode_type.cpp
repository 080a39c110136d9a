#include "civl/logic/encoder.hpp"

namespace seriatim::civl {
namespace {

// `One T` is just a T to the solver, and a Map to Unit just its domain. Proofs are full of both.
bool is_wrapper(const Type* type) {
  return type->is_builtin("One") ||
         (type->is_builtin("Map") && type->arguments[1]->is_builtin("Unit"));
}

bool is_abstract(const Type* type) {
  return !type->is_datatype() ||
         (type->declaration->from_library && type->declaration->attributes.has("abstract"));
}

std::size_t rank_of(const Function& constructor) {
  const std::vector<Function*>& all = constructor.constructs->constructors;
  return std::ranges::find(all, &constructor) - all.begin();
}

std::size_t position_of(const Function& constructor, std::string_view field) {
  return std::ranges::find(constructor.parameters, field, &Variable::name) -
         constructor.parameters.begin();
}

}  // namespace

std::vector<std::string> pools_of(const Variable& variable) {
  std::vector<std::string> pools;
  for (const Attribute& attribute : variable.attributes.all) {
    if (attribute.name == "pool")
      pools.insert(pools.end(), attribute.labels.begin(), attribute.labels.end());
  }
  return pools;
}

const smt::Sort* Encoder::sort_of(const Type* type) {
  if (type->kind == Type::Kind::boolean) return terms_.boolean_sort();
  if (type->kind == Type::Kind::integer) return terms_.integer_sort();
  if (type->kind == Type::Kind::real) return terms_.real_sort();
  if (const auto known = sorts_.find(type); known != sorts_.end()) return known->second;
  const auto sort_of_field = [&](const Variable* field) {
    return sort_of(program_.types.instantiate(field->type, type->arguments));
  };
  if (type->kind == Type::Kind::map) {
    std::vector<const smt::Sort*> parts;
    for (const Type* part : type->arguments) parts.push_back(sort_of(part));
    return sorts_[type] = terms_.array_sort(std::move(parts));
  }
  if (type->is_builtin("Seq"))
    return sorts_[type] = terms_.sequence_sort(sort_of(type->arguments[0]));
  if (is_wrapper(type))
    return sorts_[type] = sort_of_field(type->declaration->constructors[0]->parameters[0]);

  smt::Sort* sort = terms_.new_sort(to_string(type));
  sorts_[type] = sort;
  sort->has_local_axioms = type->is_builtin("Vec");
  if (!type->is_datatype()) return sort;
  for (const Function* constructor : type->declaration->constructors) {
    std::vector<std::pair<std::string, const smt::Sort*>> fields;
    for (const Variable* field : constructor->parameters)
      fields.emplace_back(field->name, sort_of_field(field));
    if (!is_abstract(type)) terms_.add_constructor(*sort, constructor->name.text, fields);
  }
  for (const Axiom& axiom : program_.axioms) {
    const Attribute* about = axiom.from_library ? axiom.clause.attributes.find("ctor") : nullptr;
    if (about && type->is_builtin(about->labels[0]))
      sort->axioms.push_back(encode_apart(*axiom.clause.condition, type->arguments));
  }
  return sort;
}

const Type* Encoder::vector_type(Term value) const {
  const auto found = std::ranges::find_if(sorts_, [&](const auto& entry) {
    return entry.second == value->sort && entry.first->is_builtin("Vec");
  });
  return found == sorts_.end() ? nullptr : found->first;
}

Term Encoder::fresh(const Variable& variable, const TypeList& types) {
  return terms_.fresh(variable.name, sort_of(program_.types.instantiate(variable.type, types)),
                      pools_of(variable));
}

Store Encoder::any_store() {
  return Store([this](const Variable* global) { return fresh(*global); });
}

Store Encoder::initial_store() {
  return Store([this](const Variable* global) {
    return global->initialiser ? encode_apart(*global->initialiser, {}) : fresh(*global);
  });
}

Term Encoder::construct(const Type* type, const Function& constructor, TermList fields) {
  if (is_wrapper(type)) return fields[0];
  const smt::Sort* sort = sort_of(type);
  return terms_.apply(is_abstract(type) ? symbol_of(constructor, type->arguments)
                                        : sort->constructors[rank_of(constructor)].make,
                      std::move(fields));
}

Term Encoder::is_built_by(const Type* type, const Function& constructor, Term value) {
  if (type->declaration->constructors.size() == 1) return terms_.boolean(true);
  return terms_.apply(sort_of(type)->constructors[rank_of(constructor)].test, {value});
}

Term Encoder::field_at(const Type* type, const Function& constructor, std::size_t field,
                       Term value) {
  if (!is_wrapper(type) && !is_abstract(type)) {
    return terms_.apply(sort_of(type)->constructors[rank_of(constructor)].fields[field], {value});
  }
  const Variable* declared = constructor.parameters[field];
  const smt::Sort* sort = sort_of(program_.types.instantiate(declared->type, type->arguments));
  if (is_wrapper(type)) {
    return field == 0 ? value
                      : terms_.constant_array(
                            sort, terms_.apply(sort->arguments.back()->constructors[0].make, {}));
  }
  const smt::Symbol*& symbol = abstract_fields_[{type, declared}];
  if (!symbol)
    symbol = terms_.new_symbol({.name = declared->name, .domain = {value->sort}, .range = sort});
  return terms_.apply(symbol, {value});
}

// Several constructors may have a field of one name.
Term Encoder::field_of(const Type* type, Term value, std::string_view field) {
  Term result = nullptr;
  for (const Function* constructor : type->declaration->constructors) {
    const std::size_t position = position_of(*constructor, field);
    if (position == constructor->parameters.size()) continue;
    const Term own = field_at(type, *constructor, position, value);
    result = result ? terms_.ite(is_built_by(type, *constructor, value), own, result) : own;
  }
  return result;
}

Term Encoder::with_field(const Type* type, Term value, std::string_view field, Term replacement) {
  Term result = value;
  for (const Function* constructor : type->declaration->constructors) {
    const std::size_t position = position_of(*constructor, field);
    if (position == constructor->parameters.size()) continue;
    TermList fields;
    for (std::size_t i = 0; i < constructor->parameters.size(); ++i) {
      fields.push_back(i == position ? replacement : field_at(type, *constructor, i, value));
    }
    const Term updated = construct(type, *constructor, std::move(fields));
    result = terms_.ite(is_built_by(type, *constructor, value), updated, result);
  }
  return result;
}

}  // namespace seriatim::civl
