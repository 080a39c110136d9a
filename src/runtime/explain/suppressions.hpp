#pragma once

#include "runtime/explain/recorder.hpp"

namespace seriatim::runtime {

// Whether a pattern of the user's matches the variable, or a function or file on the stack.
bool is_suppressed(const ExploreOptions& options, const Stack& stack,
                   const std::string& variable = {});

// If the machine's failure is a race that the user has suppressed, adds its plain accesses to the
// lessons. Returns whether there was anything new to add.
bool suppress(const Machine& machine, Recorder& recorder, Lessons& lessons);

}  // namespace seriatim::runtime
