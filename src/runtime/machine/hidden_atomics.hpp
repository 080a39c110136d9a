#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "runtime/machine/layout.hpp"

namespace seriatim::runtime {

// Instrumented code has no atomic instruction of its own, so any in the program comes from inline
// assembly or from code that was compiled some other way. Each gets a breakpoint, to see if it
// runs.
class HiddenAtomics {
 public:
  // Reads the program's machine code, unless that has been done.
  void find();
  void set_breakpoints();
  // Returns false if there is none at the address.
  bool remove_breakpoint(Address instruction);
  // An instruction that ran while there was one thread gets a few more chances to run beside
  // others.
  void watch_again_later(Address instruction);
  void watch_again() {
    if (!removed_.empty()) restore_breakpoints();
  }

 private:
  void find_in(Range code);
  void restore_breakpoints();

  std::optional<std::map<Address, std::uint8_t>> first_bytes_;
  std::vector<Address> removed_;
  std::vector<Address> restored_;
};

extern HiddenAtomics hidden_atomics;

}  // namespace seriatim::runtime
