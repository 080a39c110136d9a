#pragma once

#include <array>
#include <optional>
#include <vector>

// Toy objects, and a judge of them that shares nothing with the object tester: it tries every
// scenario, every interleaving of it, and every order of the operations.
namespace seriatim::testing {

struct Instruction {
  enum Kind { load, store, store_next, add, kinds } kind;
  int cell;
  int constant;

  // `Cell` is an int or an atomic one. The accumulator is the operation's result.
  template <class Cell>
  void perform(std::array<Cell, 2>& cells, int& accumulator) const {
    if (kind == load) accumulator = 3 * accumulator + cells[cell];
    if (kind == store) cells[cell] = constant;
    if (kind == store_next) cells[cell] = accumulator + 1;
    if (kind == add) accumulator = 3 * accumulator + ++cells[cell];
  }
};

using ToyOperation = std::vector<Instruction>;
using Toy = std::vector<ToyOperation>;

// How many operations it takes to show that the toy is not linearizable, if `most` are enough.
std::optional<unsigned> smallest_violation(const Toy& toy, unsigned most, unsigned threads);

}  // namespace seriatim::testing
