#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "actions/compiler.hpp"

// Quantifiers and `havoc` range over infinite types. They can be run when the conditions around
// them leave finitely many values to try.
namespace seriatim::actions {

struct Condition {
  Term term;
  bool wanted = true;
};

// What the history says that an action returned. If `pattern` is null, the slot `result` holds it.
struct Observation {
  Slot observed;
  Slot result;
  std::optional<Term> pattern = std::nullopt;
};

struct Problem {
  std::vector<Condition> conditions;
  std::vector<Observation> observations = {};
  std::set<Slot> unknown = {};  // The variables that have no value yet.
};

// All the values of one variable that can meet the conditions, and perhaps others.
struct Choices {
  Slot slot;
  std::function<std::vector<Value>(Frame&)> values;  // Throws Fault if they are not finite.
  bool may_be_finite;
};

// The choices for each variable, in an order in which each may use the values of those before it.
std::vector<Choices> solve(Compiler& compiler, Problem problem, Scope& scope,
                           std::vector<const civl::Variable*> variables, civl::Span where);

[[noreturn]] void reject_unbounded(const civl::Variable& variable, civl::Span where);

// If the term uses the slot only as the key of maps and in comparisons with known values, it has
// one value for all but finitely many keys. Then this gives code that lists those few.
using KeyList = std::function<void(Frame&, std::vector<Value>&)>;
std::optional<KeyList> exceptional_keys(Compiler& compiler, Term term, Slot slot,
                                        const std::set<Slot>& unknown);

// Stands for any of the other keys.
inline const Value ordinary_key = "*";

}  // namespace seriatim::actions
