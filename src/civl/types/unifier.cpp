#include "civl/types/unifier.hpp"

#include <algorithm>

namespace seriatim::civl {
namespace {

bool occurs(const Type* unknown, const Type* in) {
  return unknown == in || std::ranges::any_of(in->arguments, [&](const Type* part) {
           return occurs(unknown, part);
         });
}

}  // namespace

const Type* Unifier::fresh() {
  solutions_.push_back(nullptr);
  return types_.intern(
      {.kind = Type::Kind::unknown, .index = static_cast<int>(solutions_.size() - 1)});
}

bool Unifier::unify(const Type* a, const Type* b) {
  if (a == b) return true;
  a = resolve(a);
  b = resolve(b);
  if (a == b) return true;
  if (b->kind == Type::Kind::unknown) std::swap(a, b);
  if (a->kind == Type::Kind::unknown) {
    if (occurs(a, b)) return false;
    solutions_[a->index] = b;
    return true;
  }
  return a->kind == b->kind && a->declaration == b->declaration && !a->arguments.empty() &&
         std::ranges::equal(a->arguments, b->arguments,
                            [&](const Type* x, const Type* y) { return unify(x, y); });
}

const Type* Unifier::resolve(const Type* type) const {
  if (type->kind == Type::Kind::unknown) {
    return solutions_[type->index] ? resolve(solutions_[type->index]) : type;
  }
  if (is_complete(type)) return type;
  Type resolved = *type;
  for (const Type*& argument : resolved.arguments) argument = resolve(argument);
  return types_.intern(resolved);
}

bool Unifier::is_complete(const Type* resolved) {
  return resolved->kind != Type::Kind::unknown &&
         std::ranges::all_of(resolved->arguments, is_complete);
}

}  // namespace seriatim::civl
