#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "smt/solver.hpp"
#include "smt/thread.hpp"

namespace seriatim::smt {

// A solver for each job that the budget allows. The first ones start at once, so that they are
// ready by the time that there is something to ask.
class SolverPool {
 public:
  using Task = std::function<void(Solver&)>;

  SolverPool(std::string program, const system::Budget& budget);
  ~SolverPool();

  // Empty if the program does not answer as a solver would. Throws if it cannot be run.
  std::string version();
  // The heaviest go first. A task may submit more.
  void submit(std::size_t weight, Task task);
  // Returns when all are done, calling `tick` a few times a second. Throws what a task threw.
  void wait(const std::function<void()>& tick = {});

 private:
  void work();

  std::string program_;
  const system::Budget& budget_;
  std::mutex mutex_;
  std::condition_variable work_waiting_;
  std::condition_variable work_done_;
  std::multimap<std::size_t, Task, std::greater<>> queue_;
  std::size_t unfinished_ = 0;
  bool closing_ = false;
  std::optional<std::string> version_;
  std::exception_ptr failure_;
  std::deque<DeepThread> workers_;
};

}  // namespace seriatim::smt
