#pragma once

#include <cstddef>

extern "C" {

// Explores a function, in a process that is given over to it. Statuses go to `channel`.
[[noreturn]] void __seriatim_explore(const char* request, std::size_t size, int channel,
                                     int (*function)(void*), void* argument);
// If the environment names an execution of a function, runs it for a debugger and does not return.
void __seriatim_debug(int (*function)(void*), void* argument);
// Returns false if there is no instrumented code to explore.
bool __seriatim_prepare();
}

namespace seriatim::runtime {

// Whether any code that the compiler instrumented has been loaded.
extern bool is_instrumented;

}  // namespace seriatim::runtime
