#pragma once

#include <span>

#include "check/task.hpp"

namespace seriatim::checking {

// What is known of an operation on an object whose states tell who wrote them.
struct Descent {
  static constexpr Index start = none - 1;

  // The only writer whose result it can act on, or `start` for the starting state. With `none`, a
  // writer begins a new line and a reader is ignored.
  Index source = none;
  bool writes = false;
};

// Violated if the sources cannot be kept to. Otherwise `holds`, with an order of all but the
// ignored readers: a linearization if the sources say all that there is to say.
Decision check_lineage(const Task& task, std::span<const Descent> descents);

}  // namespace seriatim::checking
