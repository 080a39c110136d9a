#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace seriatim::civl {

struct TypeDeclaration;
struct Variable;

// Types are interned, and synonyms expanded, so equal types are one pointer.
struct Type {
  enum class Kind { boolean, integer, real, map, declared, parameter, unknown };

  Kind kind = Kind::boolean;
  const TypeDeclaration* declaration = nullptr;
  std::vector<const Type*> arguments = {};  // A map's indices and then its result.
  int index = 0;          // A parameter's position in its declaration, or an unknown's number.
  std::string name = {};  // A parameter's.
  int size = 1;           // How many nodes it has when written out.

  bool is_datatype() const;
  // Whether it is an instance of the library's type of that name.
  bool is_builtin(std::string_view type_name) const;
  auto operator<=>(const Type&) const = default;
};

using TypeList = std::vector<const Type*>;

class Types {
 public:
  const Type* boolean() const { return intern({.kind = Type::Kind::boolean}); }
  const Type* integer() const { return intern({.kind = Type::Kind::integer}); }
  const Type* real() const { return intern({.kind = Type::Kind::real}); }
  // Throws std::length_error for a type too large to have been meant.
  const Type* intern(Type type) const;

  // The type with each parameter replaced by the argument at its position.
  const Type* instantiate(const Type* type, const TypeList& arguments) const;
  // The type of a datatype's field of that name, or null.
  const Type* field_type(const Type* datatype, std::string_view field) const;

 private:
  mutable std::set<Type> interned_;
};

// As a user would write it.
std::string to_string(const Type* type);

}  // namespace seriatim::civl
