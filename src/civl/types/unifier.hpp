#pragma once

#include "civl/types/type.hpp"

namespace seriatim::civl {

// Solves equations between types that contain unknowns.
class Unifier {
 public:
  explicit Unifier(const Types& types) : types_(types) {}

  const Type* fresh();
  bool unify(const Type* a, const Type* b);
  // The type with all that is known of its unknowns filled in.
  const Type* resolve(const Type* type) const;
  static bool is_complete(const Type* resolved);
  // Forgets every unknown, so that the next declaration can use their numbers again.
  void clear() { solutions_.clear(); }

 private:
  const Types& types_;
  std::vector<const Type*> solutions_;
};

}  // namespace seriatim::civl
