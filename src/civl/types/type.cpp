#include "civl/types/type.hpp"

#include <stdexcept>

#include "civl/syntax/program.hpp"

namespace seriatim::civl {

bool Type::is_datatype() const { return declaration && !declaration->constructors.empty(); }

bool Type::is_builtin(std::string_view type_name) const {
  return declaration && declaration->from_library && declaration->name.text == type_name;
}

const Type* Types::intern(Type type) const {
  constexpr int largest = 1000;
  type.size = 1;
  for (const Type* argument : type.arguments) type.size += argument->size;
  if (type.size > largest) throw std::length_error("a type has more than 1,000 parts");
  return &*interned_.insert(std::move(type)).first;
}

const Type* Types::instantiate(const Type* type, const TypeList& arguments) const {
  if (arguments.empty()) return type;
  if (type->kind == Type::Kind::parameter) return arguments[type->index];
  if (type->arguments.empty()) return type;
  Type instance = *type;
  for (const Type*& argument : instance.arguments) argument = instantiate(argument, arguments);
  return intern(instance);
}

const Type* Types::field_type(const Type* datatype, std::string_view field) const {
  if (!datatype->declaration) return nullptr;
  for (const Function* constructor : datatype->declaration->constructors) {
    for (const Variable* candidate : constructor->parameters) {
      if (candidate->name == field) return instantiate(candidate->type, datatype->arguments);
    }
  }
  return nullptr;
}

std::string to_string(const Type* type) {
  std::string text;
  switch (type->kind) {
    case Type::Kind::boolean:
      return "bool";
    case Type::Kind::integer:
      return "int";
    case Type::Kind::real:
      return "real";
    case Type::Kind::parameter:
      return type->name;
    case Type::Kind::unknown:
      return "_";
    case Type::Kind::map:
      for (std::size_t i = 0; i + 1 < type->arguments.size(); ++i) {
        text += (i ? ", " : "") + to_string(type->arguments[i]);
      }
      return '[' + text + ']' + to_string(type->arguments.back());
    case Type::Kind::declared:
      text = type->declaration->name.text;
      for (const Type* argument : type->arguments) {
        const std::string inner = to_string(argument);
        text += argument->arguments.empty() ? ' ' + inner : " (" + inner + ')';
      }
  }
  return text;
}

}  // namespace seriatim::civl
