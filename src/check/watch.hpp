#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "seriatim/check_result.hpp"
#include "system/budget.hpp"

namespace seriatim::checking {

// Holds one check to its caller's limits, and tells the caller how it is going. For any thread.
class Watch {
 public:
  explicit Watch(const CheckOptions& options) : options_(options), budget_(options.limits) {}

  // Throws Stopped if a limit has been reached.
  void poll();
  void add_progress(std::int64_t ordered) {
    ordered_.fetch_add(ordered, std::memory_order_relaxed);
  }
  const system::Budget& budget() const { return budget_; }

 private:
  // Measuring memory costs a system call.
  static constexpr double seconds_between_measures = 0.002;

  const CheckOptions& options_;
  system::Budget budget_;
  std::atomic<double> next_measure_ = seconds_between_measures;
  std::atomic<std::int64_t> ordered_ = 0;
  std::mutex reporting_;
};

}  // namespace seriatim::checking
