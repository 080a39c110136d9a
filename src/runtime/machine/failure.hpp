#pragma once

#include <string>

#include "runtime/machine/fiber.hpp"
#include "seriatim/verdict.hpp"

namespace seriatim::runtime {

// One side of a race.
struct Party {
  ThreadId thread = 0;
  Address pc = 0;
  Position event = 0;  // If the access is atomic.
  Position epoch = 0;
  PlainAccess::Kind kind = PlainAccess::Kind::read;
  bool is_scalar = false;
  bool is_atomic = false;
};

// Why an execution stopped early.
struct Failure {
  Verdict verdict = Verdict::violated;
  std::string kind = {};     // Empty if the search has learnt a lesson, and must start again.
  std::string message = {};  // "{thread}" stands for the thread's name.
  std::string details = {};
  ThreadId thread = 0;
  Stack stack = {};
  std::vector<Position> order = {};  // Pairs of marks, for the trace to keep in order.

  bool is_interruption = false;  // The search was asked to stop in the middle of a step.

  // For a race or a use after free, whose message is written later.
  Range bytes = {};
  Party access = {};
  Party earlier = {};
};

}  // namespace seriatim::runtime
