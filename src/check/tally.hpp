#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "check/search/machine.hpp"
#include "check/task.hpp"

namespace seriatim::checking {

// The operations on one counter. No sum of the amounts overflows.
struct Tally {
  struct Access {
    bool is_read;
    std::int64_t amount;  // Added, or read.
  };

  std::int64_t start = 0;
  std::vector<Access> accesses;
  bool only_grows = true;
};

// Refutes a read that lies outside what the additions around it allow.
Decision find_read_out_of_bounds(const Tally& tally, const Task& task);

std::unique_ptr<Machine> tally_machine(const Tally& tally, const Task& task);

}  // namespace seriatim::checking
