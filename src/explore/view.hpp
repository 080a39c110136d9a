#pragma once

#include "explore/operation.hpp"

namespace seriatim::exploration {

// A vector clock: for each thread, the position of the latest of its events that is included.
// Only the first `width` groups of eight threads mean anything; the graph knows the width.
class View {
 public:
  static constexpr unsigned group_size = 8;

  Position operator[](ThreadId thread) const { return positions_[thread]; }
  Position& operator[](ThreadId thread) { return positions_[thread]; }

  void clear(unsigned width, unsigned from = 0) {
    each(width, from, [&](unsigned i) { groups_[i] = Group{}; });
  }
  void assign(const View& other, unsigned width) {
    each(width, 0, [&](unsigned i) { groups_[i] = other.groups_[i]; });
  }
  void join(const View& other, unsigned width) {
    each(width, 0, [&](unsigned i) {
      groups_[i] = groups_[i] > other.groups_[i] ? groups_[i] : other.groups_[i];
    });
  }

 private:
  using Group = Position __attribute__((vector_size(group_size * sizeof(Position))));
  // The spare group keeps consecutive views from competing for the same cache sets.
  static constexpr unsigned groups = most_threads / group_size + 2;

  // The barrier stops the compiler from making a library call of a loop that mostly runs once.
  static void each(unsigned width, unsigned from, auto action) {
    unsigned i = from;
    do {
      action(i);
      asm("" : "+r"(i));
    } while (++i < width);
  }

  union {
    Group groups_[groups];
    Position positions_[groups * group_size];
  };
};

}  // namespace seriatim::exploration
