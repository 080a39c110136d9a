#pragma once

#include <memory>
#include <vector>

#include "check/cell.hpp"

namespace seriatim::checking {

// The operations on a set that is also read whole, so that its elements are not independent.
struct Members {
  struct Access {
    Index element = none;     // `none` for a read of the whole set.
    Cell::Access presence;    // One is present, zero absent.
    std::vector<Index> seen;  // For a read: sorted.
  };

  std::vector<Index> start;  // Sorted.
  std::vector<Access> accesses;
  Index elements = 0;
};

// Refutes a read with an element that was never added, or without one that is never removed.
Decision find_wrong_member(const Members& members, const Task& task);

std::unique_ptr<Machine> members_machine(const Members& members, const Task& task);

}  // namespace seriatim::checking
