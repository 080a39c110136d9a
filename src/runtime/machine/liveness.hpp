#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "runtime/machine/layout.hpp"

namespace seriatim::runtime {

// What the code after a call will overwrite before it reads it.
struct DeadState {
  std::uint8_t registers = 0;  // A bit for each SavedRegister.
  bool result = false;         // The call's own.
  std::uint64_t stack = 0;     // A bit for each four bytes, from the caller's stack pointer up.
};

// Left-over values would make a loop's second iteration look different from its first, and so
// double the executions for each retry. This reads the machine code to learn which values are left
// over.
class Liveness {
 public:
  const DeadState& after_call(Address return_address) {
    Cached& cached = cache_[return_address % cache_.size()];
    if (cached.address != return_address) cached = {return_address, look_up(return_address)};
    return cached.dead;
  }

 private:
  DeadState look_up(Address return_address);

  struct Cached {
    Address address = 0;
    DeadState dead;
  };
  std::array<Cached, 1024> cache_;
  std::unordered_map<Address, DeadState> known_;
};

}  // namespace seriatim::runtime
