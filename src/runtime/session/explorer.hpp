#pragma once

#include <chrono>
#include <optional>

#include "explore/estimate.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/protocol.hpp"
#include "runtime/session/delays.hpp"

namespace seriatim::runtime {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Searches in this process, a slice of time at a time. Between slices it holds no work.
class Explorer {
 public:
  // The machine has run its prologue.
  Explorer(Machine& machine, bool is_of_function);

  Machine& machine() { return machine_; }
  Work whole_search() const;
  void start_over(const Lessons& lessons);

  // Runs until the next tick, a problem or so many executions. The status has what was found, and
  // the work that is left. If its lessons are new, nothing else in it counts.
  Status run_slice(const Work& work, std::uint64_t most = UINT64_MAX);
  // Runs one execution, and reports on it whatever its end.
  Status run_one(const Path& path);
  // Runs the first execution a few times. The status has a problem if the runs differ.
  Status check_determinism();
  // Runs one execution, and traps where it fails.
  [[noreturn]] void debug(const Path& path);

  // Runs up to `breadth` executions at each level of the search tree, and fewer once time is up.
  Size estimate(const std::vector<Path>& roots, std::size_t breadth, double seconds);

 private:
  Ending settle(Ending ending);
  void count(Ending ending, Tally& tally);
  void look_into(Ending ending, Path path, Status& status);
  void add_doubts(Status& status);
  std::string token_for(Path path) const;

  Machine& machine_;
  bool is_of_function_;
  std::optional<Failure> prologue_failure_;
  std::optional<Search> search_;
  std::optional<DelayFinder> delay_finder_;
  std::minstd_rand random_;
  bool has_explained_cut_ = false;
  std::size_t doubts_reported_ = 0;
};

}  // namespace seriatim::runtime
