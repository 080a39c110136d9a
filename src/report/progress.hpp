#pragma once

#include <atomic>
#include <chrono>
#include <string_view>

namespace seriatim::report {

// One line on standard error that rewrites itself, on a terminal only, and only once work has gone
// on for long enough to need it. Any thread may use it.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // Whether it is time for a new line. True for one caller, a few times a second.
  bool due();
  void show(std::string_view line);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  bool on_terminal_;
  std::atomic<Clock::time_point> next_;
  std::atomic<bool> showing_ = false;
};

}  // namespace seriatim::report
