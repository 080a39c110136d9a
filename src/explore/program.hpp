#pragma once

#include <cstddef>

#include "explore/graph.hpp"

namespace seriatim::exploration {

// What the search runs: real code on fibers, or a toy in the tests. Given what it reads, each
// thread must be deterministic. Thread 0 exists from the start.
class Program {
 public:
  virtual ~Program() = default;

  // The operation at which a thread stands. A new thread is first run up to it.
  virtual Operation& next(ThreadId thread) = 0;
  // The location that this operation accesses, added to the graph if it is new.
  virtual LocationId locate(ThreadId thread) = 0;
  // Carries out the graph's last event, and runs its thread up to the operation after.
  virtual void perform(const Event& event) = 0;

  // Hashes all that is private to the thread, its next operation included. Copying a result that
  // has just been written would stall the processor.
  virtual void take_fingerprint(ThreadId thread, Fingerprint& into) = 0;
  // The same, without anything that looks like a time.
  virtual std::uint64_t shape(ThreadId thread) = 0;
  // Whether another thread has used a variable on this one's stack.
  virtual bool shares_stack(ThreadId thread) const = 0;
  // Moves a thread's clock past any deadline that it could have.
  virtual void let_time_pass(ThreadId thread) = 0;

  // Whether saving the state now is cheaper than running these steps again.
  virtual bool worth_saving(unsigned steps) const = 0;
  // Checkpoints form a stack: using one discards those after it.
  virtual void save(std::size_t checkpoint) = 0;
  virtual void restore(std::size_t checkpoint) = 0;

  // How many times a thread may repeat an iteration that takes a lock; see loops.hpp.
  unsigned spare_iterations = 0;
  ThreadSet live = only(0);  // The threads that exist and have not finished.
  bool exited = false;       // The process has ended, so threads that are stuck do not matter.
  bool failed = false;       // Nothing more may be run until a checkpoint is restored.
};

}  // namespace seriatim::exploration
