#pragma once

#include <algorithm>
#include <cstring>

#include "runtime/interpose/interpose.hpp"

// For the functions of libraries that are not instrumented, and touch the program's memory.

// Notes what a function touches, then calls it. The name is set apart because C++ overloads some.
#define WATCHED(Result, name, parameters, arguments, noting)       \
  EXPORTED Result watched_##name parameters asm(#name);            \
  Result watched_##name parameters {                               \
    if (const Address caller = CALLER; is_program(caller)) noting; \
    return REAL_AS(Result(*) parameters, #name) arguments;         \
  }

// For a function whose `result` tells what it has touched.
#define WATCHED_AFTER(Result, name, parameters, arguments, noting)      \
  EXPORTED Result watched_##name parameters asm(#name);                 \
  Result watched_##name parameters {                                    \
    const auto result = REAL_AS(Result(*) parameters, #name) arguments; \
    if (const Address caller = CALLER; is_program(caller)) noting;      \
    return result;                                                      \
  }

namespace seriatim::runtime {

inline std::size_t length_of(const char* text, std::size_t most = SIZE_MAX) {
  return strnlen(text, most);
}
// With the terminator, if that is within reach.
inline std::size_t extent_of(const char* text, std::size_t most = SIZE_MAX) {
  return std::min(length_of(text, most) + 1, most);
}

inline void note_text(const char* text, Address caller, std::size_t most = SIZE_MAX) {
  if (text != nullptr) note_read(text, extent_of(text, most), caller);
}

// For a write whose bytes cannot be compared with what they were, so that it counts as a change.
inline void note_change(const void* pointer, std::size_t size, Address caller) {
  if (pointer == nullptr) return;
  note_write(pointer, size, caller);
  if (!stack_of(running->id).contains(address_of(pointer))) note_effect();
}

}  // namespace seriatim::runtime
