#pragma once

#include <optional>
#include <random>
#include <vector>

#include "explore/execution.hpp"
#include "explore/frontier.hpp"
#include "explore/revisits.hpp"

namespace seriatim::exploration {

enum class Strategy {
  graphs,         // Every execution graph, once.
  interleavings,  // Every schedule, up to the preemption bound if there is one.
  samples,        // Random schedules, without end.
};

// Runs a program's executions, one for each call of `run_next`.
class Search {
 public:
  Search(Graph& graph, Program& program, const ExploreOptions& options, Strategy strategy);

  // Queues the subtree under a path. The empty path stands for the whole search.
  void add_work(const Path& path);
  // Gives up all the work that is left, the largest subtrees first.
  std::vector<Path> take_work() { return frontier_.take_all(); }

  // Returns nothing once no work is left.
  std::optional<Ending> run_next();
  // Runs from the start along a path and on to an end, and queues nothing.
  Ending replay(const Path& path);
  // Runs the execution that a seed stands for.
  Ending sample(std::uint64_t seed);

  // The steps of the execution that has just ended.
  Path path() const;
  Execution& execution() { return execution_; }

 private:
  static constexpr ThreadId nobody = most_threads;

  std::optional<Ending> follow_path(std::size_t unchanged);
  Ending run_to_end();
  std::optional<Ending> after_step();
  Ending conclude();

  bool can_run(ThreadId thread) {
    return (program_.live & ~parked_ & only(thread)) && execution_.is_enabled(thread);
  }
  ThreadId pick_thread();
  bool park_if_spinning();
  Step new_step(const Pending& pending);
  void branch(const Step& step);
  void take(const Step& step, const Pending& pending);
  void extend_graph(ThreadId thread);

  // In schedules.cpp.
  void extend_interleaving(ThreadId thread, bool chosen);
  ThreadId pick_by_priority();
  void extend_at_random(ThreadId thread);

  const Graph& graph_;
  Program& program_;
  Execution execution_;
  Frontier frontier_;
  Revisits revisits_;
  Strategy strategy_;
  std::optional<unsigned> preemptions_;
  std::uint64_t next_stamp_ = 1;

  // A thread that would only spin is parked: it is not scheduled until something that it read is
  // written, or until no other thread can run.
  ThreadSet parked_ = 0;
  ThreadId insisting_ = nobody;               // Unparked for want of another; its spin is kept.
  std::uint64_t awaited_[most_threads] = {};  // A Bloom filter of locations.
  std::size_t older_work_ = 0;                // The frontier's depth when this execution began.
  std::size_t followed_ = 0;                  // How many steps came from the frontier.
  std::vector<std::uint32_t> depth_before_;   // Of the frontier, for each position.

  std::minstd_rand random_;
  std::uint64_t priorities_[most_threads] = {};
  std::vector<unsigned> priority_changes_;
  unsigned staleness_ = 0;
  unsigned typical_length_ = 0;
};

}  // namespace seriatim::exploration
