#include "smt/solver_pool.hpp"

#include <chrono>
#include <utility>

namespace seriatim::smt {

SolverPool::SolverPool(std::string program, const system::Budget& budget)
    : program_(std::move(program)), budget_(budget) {
  workers_.emplace_back([this] { work(); });
}

SolverPool::~SolverPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_waiting_.notify_all();
  workers_.clear();
}

std::string SolverPool::version() {
  std::unique_lock lock(mutex_);
  work_done_.wait(lock, [&] { return version_ || failure_; });
  if (!version_) std::rethrow_exception(failure_);
  return *version_;
}

void SolverPool::submit(std::size_t weight, Task task) {
  const std::lock_guard lock(mutex_);
  if (closing_) return;
  queue_.emplace(weight, std::move(task));
  try {
    if (++unfinished_ > workers_.size() && workers_.size() < budget_.jobs())
      workers_.emplace_back([this] { work(); });
  } catch (const std::bad_alloc&) {
    // Those that there are will do the work.
  }
  work_waiting_.notify_one();
}

void SolverPool::wait(const std::function<void()>& tick) {
  std::unique_lock lock(mutex_);
  while (!work_done_.wait_for(lock, std::chrono::milliseconds(100),
                              [&] { return unfinished_ == 0; })) {
    if (!tick) continue;
    lock.unlock();
    tick();
    lock.lock();
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void SolverPool::work() {
  Solver solver(program_, budget_);
  std::unique_lock lock(mutex_);
  const auto unlocked = [&](const auto& action) {
    lock.unlock();
    try {
      action();
      lock.lock();
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
    }
  };
  if (!version_) {
    std::optional<std::string> version;
    unlocked([&] { version = solver.version(); });
    if (!version_) version_ = version;
    work_done_.notify_all();
  }
  while (true) {
    work_waiting_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (closing_) return;
    const Task task = std::move(queue_.extract(queue_.begin()).mapped());
    unlocked([&] { task(solver); });
    if (--unfinished_ == 0) work_done_.notify_all();
  }
}

}  // namespace seriatim::smt
