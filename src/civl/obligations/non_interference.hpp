#pragma once

#include <deque>

#include "civl/obligations/obligation.hpp"

namespace seriatim::civl {

// Something that a suspended thread relies on, whatever its locals are.
struct Predicate {
  const Procedure* owner = nullptr;
  std::vector<const Clause*> clauses = {};
  VariableSet held = {};             // The locals whose permissions the thread holds meanwhile.
  const Procedure* gated = nullptr;  // An action whose gate is part of the predicate.
  TermList conjectures = {};         // If there are any, the switch of each clause and the gate.
};

// Owicki and Gries, "An axiomatic proof technique for parallel programs" (1976), at one layer: each
// fragment preserves each predicate of any other thread, whose permissions are not its own.
class NonInterference {
 public:
  NonInterference(Machine& machine, int layer) : machine_(machine), layer_(layer) {}

  // `key` tells predicates apart. Each is kept once.
  void add_predicate(std::pair<const void*, int> key, const Predicate& predicate);
  // The thread holds `at_end` too as the fragment ends. Its obligations will go to the ledger.
  void add_fragment(const Procedure& thread, const State& end, const Holdings& at_end,
                    Ledger& ledger);
  // Once every predicate and fragment has been added.
  void check();

 private:
  struct Part {
    Span span;
    const Expr* written;
    VariableSet reads;
  };
  struct Instance {
    Predicate predicate;
    State thread;
    Holdings holdings;
    TermList known;  // Whatever the globals are.
    std::vector<Part> parts;
  };
  struct Interferer {
    const Procedure* thread;
    State end;
    Holdings at_end;
    Ledger* ledger;
  };

  TermList evaluate(const Instance& instance, const Store& globals, TermList& hints);
  void check(const Interferer& interferer, const Instance& instance, const VariableSet& written);

  Machine& machine_;
  int layer_;
  std::set<std::pair<const void*, int>> keys_;
  std::deque<Instance> instances_;
  std::map<const Variable*, std::vector<std::size_t>> readers_;
  std::deque<Interferer> interferers_;
};

// Adds one run of the action, from any state that passes its gate, as a fragment. Returns its end.
State add_action(Machine& machine, NonInterference& interference, const Procedure& action,
                 State state, int layer, Ledger& ledger);

}  // namespace seriatim::civl
