#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "check/task.hpp"

namespace seriatim::checking {

// Equal numbers are equal states, so comparing them is exact.
using State = std::uint64_t;
using Word = std::uint64_t;

inline bool test(std::span<const Word> mask, Index slot) {
  return mask[slot / 64] >> slot % 64 & 1;
}
inline void set(std::span<Word> mask, Index slot) { mask[slot / 64] |= Word{1} << slot % 64; }
inline void clear(std::span<Word> mask, Index slot) { mask[slot / 64] &= ~(Word{1} << slot % 64); }

template <class Visit>
void for_each_bit(std::span<const Word> words, Visit visit) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (Word rest = words[i]; rest != 0; rest &= rest - 1) {
      visit(static_cast<Index>(i * 64 + static_cast<std::size_t>(std::countr_zero(rest))));
    }
  }
}

// What the search may assume of an operation.
struct Traits {
  Index kind = none;  // Operations of one kind act alike. `none` is a kind of its own.
  // If the operation never returned: the point after which taking it helps nothing.
  Index useful_until = none;
  bool absent = false;      // The search leaves it out. Machine::complete may put it back.
  bool read_only = false;   // It changes no state in which it is legal.
  bool coverable = false;   // Legal in every state, so it can hide just before any overwrite.
  bool overwrites = false;  // Legal in every state, and what follows does not depend on that state.
};

// Where the search stands.
struct View {
  Index frontier = 0;  // The open operation that returns first.
  Index now = 0;       // Its last point: everything up to here has been called.
  bool last_resort = false;
  std::span<const Word> owed;       // By slot: called, required and not yet taken.
  std::span<const Index> occupant;  // The operation in each slot.
};

struct Move {
  Index op;
  State state;  // After it.
};

// A model, compiled for one task.
class Machine {
 public:
  virtual ~Machine() = default;

  // Appends the states that may follow. It may omit one from which the task cannot be finished, and
  // one for which another move does at least as well.
  virtual void step(State state, Index op, const View& view, std::vector<State>& next) = 0;
  // Every state that can occur at `now`, if they are few; otherwise none.
  virtual std::vector<State> all_states(Index /*now*/) const { return {}; }
  // For a machine with `completes`: the linearization that these moves stand for.
  virtual std::vector<Index> complete(std::span<const Move> /*moves*/) { return {}; }

  State initial = 0;
  std::vector<Traits> traits;
  bool completes = false;
  bool has_unmarked_reads =
      false;  // Whether operations that are not `read_only` often change nothing.
  bool has_last_resort = false;  // Whether `step` offers other, costlier states under that flag.
};

}  // namespace seriatim::checking
