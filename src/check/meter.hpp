#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace seriatim::checking {

// Thrown through the engine when a limit is reached.
struct Stopped {
  std::string reason;
  bool for_memory = false;  // Then other partitions may go on, once this one lets its memory go.
};

// Counts work, in steps of a model, and now and then calls `poll`, which may throw Stopped. Budgets
// inside the engine are in steps rather than seconds, so that results are repeatable.
class Meter {
 public:
  Meter() = default;
  explicit Meter(std::function<void()> poll) : poll_(std::move(poll)) {}

  void spend(std::uint64_t steps = 1) {
    spent_ += steps;
    if (spent_ < next_poll_) return;
    next_poll_ = spent_ + steps_between_polls;
    if (poll_) poll_();
  }
  std::uint64_t spent() const { return spent_; }

 private:
  static constexpr std::uint64_t steps_between_polls = 64;

  std::function<void()> poll_;
  std::uint64_t spent_ = 0;
  std::uint64_t next_poll_ = steps_between_polls;
};

}  // namespace seriatim::checking
