#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "seriatim/limits.hpp"

namespace seriatim::system {

// A caller's limits with the defaults filled in and the clock started. Safe to share between
// threads.
class Budget {
 public:
  explicit Budget(const Limits& limits);

  unsigned jobs() const { return jobs_; }
  std::size_t memory() const { return memory_; }
  double seconds_spent() const;
  // Absent when there is no time limit; never negative.
  std::optional<double> seconds_left() const;

  // Why work must stop, as a clause ("the time limit of 2 s was reached"), or nothing. It reads the
  // clock, so call it every few thousand steps. The caller counts its own memory.
  std::optional<std::string> exhausted(std::size_t bytes_in_use = 0) const;

 private:
  Limits limits_;
  unsigned jobs_;
  std::size_t memory_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The resident memory of this process, in bytes.
std::size_t resident_bytes();

// "512 MB"
std::string describe_bytes(std::size_t bytes);

}  // namespace seriatim::system
