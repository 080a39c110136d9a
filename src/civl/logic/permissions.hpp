#pragma once

#include "civl/layers/layout.hpp"
#include "civl/logic/state.hpp"

namespace seriatim::civl {

// What linearity lets a proof assume: that no two variables hold the same permission.
class Permissions {
 public:
  Permissions(const Layout& layout, smt::Terms& terms, Encoder& encoder);

  // Of those variables that are linear and, unless `layer` is no_layer, exist at it.
  Holdings of_locals(const VariableSet& held, const Values& values, int layer);
  Holdings of_globals(const Store& store, int layer);
  Holdings of_globals(const Store& store, const VariableSet& wanted);
  // Of the parameters for which `is_held` is true.
  Holdings of_parameters(const std::vector<Variable*>& parameters, const TermList& values,
                         bool (*is_held)(const Variable&));

  // That no two of them overlap.
  Term disjoint(const Holdings& holdings);
  // That none of the first overlaps one of the second.
  Term disjoint(const Holdings& some, const Holdings& others);
  // That each permission of `part` is among those of `whole`. It can be proved, but not assumed.
  Term includes(const Holdings& whole, const Holdings& part);
  // That they are disjoint, and that each Map holds the default outside its domain.
  Term sound(const Holdings& holdings);

 private:
  // One permission, or a set of them.
  struct Piece {
    const Type* kind;
    bool is_set;
    Term value;
    Term when;
  };

  void split(const Holding& holding, TypeList& enclosing, std::vector<Piece>& into);
  std::vector<Piece> pieces_of(const Holdings& holdings);
  Term apart(const Piece& a, const Piece& b);

  const Layout& layout_;
  smt::Terms& terms_;
  Encoder& encoder_;
  VariableSet linear_globals_;
  std::map<Holding, std::vector<Piece>> pieces_;
};

Holdings operator+(Holdings some, const Holdings& more);

}  // namespace seriatim::civl
