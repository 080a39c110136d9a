#pragma once

#include <array>
#include <deque>

#include "civl/logic/machine.hpp"

namespace seriatim::civl {

// What movers must commute with: an action, or a statement of the paper's notation that touches a
// global. Each array has an entry for each of two threads that might be about to take it.
struct Step {
  std::string name;  // As a message would have it, with its quotes.
  Span span;
  Mover mover = Mover::none;
  LayerRange layers;
  const Procedure* action = nullptr;
  const Command* command = nullptr;
  std::vector<Variable*> inputs = {};
  std::vector<Variable*> outputs = {};

  VariableSet writes = {};
  VariableSet uses = {};  // Those that its transition reads or writes.
  VariableSet gate_uses = {};
  VariableSet mentions = {};   // All of those, and those of its precondition.
  bool is_determined = false;  // Whether its effect depends on no choice.

  std::array<State, 2> threads = {};
  std::array<Effect, 2> alone = {};  // From the common starting state, as are the next two.
  std::array<Term, 2> gate = {};
  std::array<Term, 2> precondition = {};
  std::array<Holdings, 2> before = {};  // The inputs that hold permissions before it, and after.
  std::array<Holdings, 2> after = {};

  Effect run(Machine& machine, int thread, const Store& globals) const;
  Holdings results(Machine& machine, const Effect& effect) const;
};

// Empty if there is no mover and no written gate, and so nothing to check.
std::deque<Step> atomic_steps(Machine& machine, const Store& start);

}  // namespace seriatim::civl
