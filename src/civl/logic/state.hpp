#pragma once

#include <optional>

#include "civl/logic/encoder.hpp"
#include "civl/logic/facts.hpp"

namespace seriatim::civl {

// A linear variable's value, on the paths where `when` is true.
struct Holding {
  const Type* type = nullptr;
  Term value = nullptr;
  Term when = nullptr;

  auto operator<=>(const Holding&) const = default;
};
using Holdings = std::vector<Holding>;

// A step that changes a global, on the paths that made those decisions.
struct Write {
  Span step;
  const Variable* global = nullptr;
  const Facts* decisions = nullptr;

  bool operator==(const Write&) const = default;
};

// What a thread has done since it last yielded.
struct Fragment {
  Store start;
  Holdings holdings = {};  // At the start.
  TermList outputs = {};   // At the start.
  std::vector<Write> writes = {};
  Term committed = nullptr;  // Whether it has had an effect that cannot move right.
  Term slot = nullptr;       // In a search for a schedule: how many fragments precede it.

  VariableSet written() const;
};

// All the paths that reach one point of a body, as terms.
struct State {
  const Facts* facts = nullptr;
  // The facts that choose between branches. They have no quantifier, and those of two states that
  // meet exclude each other, so they can select between the two states' values.
  const Facts* decisions = nullptr;
  Values locals = {};
  Store globals = {};
  std::vector<Store> olds = {};  // For each body being run, the innermost last.
  TypeList types = {};

  Fragment fragment = {};
  // For refinement: whether a fragment has changed visible state, and whether one has matched.
  Term took_effect = nullptr;
  Term matched = nullptr;

  Scope scope() const { return {&locals, &globals, &olds.back(), types}; }
};

// Adds the paths of `other` to those that have arrived, if any have.
void merge(smt::Terms& terms, Paths& paths, std::optional<State>& arrived, State other);

}  // namespace seriatim::civl
