#pragma once

#include "runtime/explain/recorder.hpp"

namespace seriatim::runtime {

struct Diagnosis {
  Problem problem;
  ThreadId thread;  // The one to look at first.
};

// Explains how the execution that was just recorded has ended.
Diagnosis diagnose(Machine& machine, Ending ending, Recorder& recorder);
// A failure with its source lines, and no trace.
Problem describe(const Failure& failure);
// The kind of ending, for callers that want nothing that takes time.
Problem summarise(Ending ending, const Failure& failure);

}  // namespace seriatim::runtime
