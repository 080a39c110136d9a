#pragma once

#include <vector>

#include "check/search/machine.hpp"

namespace seriatim::checking {

// Which part of a task a search takes on, and how loosely. Any but the default gives only one
// verdict.
struct Scope {
  // Begin at this point, in any state; what overlaps the point may have happened already.
  Index from = 0;
  Index until = none;  // Succeed on getting past this point.
  // The operation `from` is a required overwrite, and what overlaps it may have happened already.
  bool starts_with_overwrite = false;
  bool reuse_unfinished = false;
  // How many calls later an unfinished operation may still happen. This can only confirm; the rest
  // can only refute.
  Index lifetime = none;
  // For how many returns the search keeps the way back at first. It has no effect on the verdict.
  Index memory = 2048;
};

// A task as the search walks it. Operations that overlap get different slots, so that the set of
// those that are open fits in a few words however long the history is.
struct Layout {
  struct Op {
    Index last = none;
    Index slot = none;      // `none` if the operation is absent or unfinished.
    Index previous = none;  // The slot's occupant before it.
    bool required = false;
  };

  Layout(const Task& task, std::span<const Traits> traits, const Scope& scope);

  std::vector<Op> ops;
  std::vector<Index> returns;     // The operations with slots, by return.
  std::vector<Index> unfinished;  // By call.
  Index goal = 0;                 // How many of `returns` must be got past.
  Index slots = 0;
};

}  // namespace seriatim::checking
