#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "check/search/machine.hpp"
#include "check/task.hpp"

namespace seriatim::checking {

// The operations on one memory cell: a register, or the presence of one element in a set. Values
// are numbered, and the cell starts as value zero.
struct Cell {
  struct Access {
    Index needs = none;    // The value that it must find.
    Index leaves = none;   // The value that it stores.
    Index differs = none;  // For a failed swap: the value that it must not find.

    bool is_write() const { return needs == none && leaves != none; }
    // The value that the cell is known to hold just after it, if any.
    Index shows() const { return choose(leaves != none, leaves, needs); }
  };

  static Access swap(Index from, Index to) {
    return {.needs = from, .leaves = from == to ? none : to};
  }

  std::vector<Access> accesses;
  Index values = 1;
};

// Refutes a read that every possible source was overwritten before. Linear.
Decision find_stale_read(const Cell& cell, const Task& task);

// Decides if no value is stored twice and no swap fails; otherwise it may still refute.
Decision monitor_distinct_writes(const Cell& cell, const Task& task);

// Decides a cell with two values, unless a required operation stores one blindly.
Decision monitor_flag(const Cell& cell, const Task& task);

std::unique_ptr<Machine> cell_machine(const Cell& cell, const Task& task);

}  // namespace seriatim::checking
