// Between any two slices, the tally and the work that is left add up to exactly the whole search.
// That is what lets work be shared, saved, and redone after a worker has died.
#include "runtime/session/coordinator.hpp"

#include <poll.h>

#include <algorithm>

#include <list>
#include <utility>

#include "runtime/session/sizing.hpp"
#include "runtime/session/workers.hpp"

namespace seriatim::runtime {

namespace {

// Shorter searches are over before workers would pay.
constexpr double seconds_alone = 0.02;
constexpr double seconds_between_reports = 0.5;
// Once an execution has been cut the verdict cannot be `holds`, and the search may have no end.
constexpr double seconds_after_cut = 3;
constexpr unsigned most_lost_workers = 3;

// Takes about half. Neighbouring subtrees are the most alike in size, so they go to different
// sides.
Work take_half(Work& work) {
  Work half;
  half.end_sample = work.end_sample;
  half.first_sample = work.end_sample -= (work.end_sample - work.first_sample) / 2;
  std::vector<Path> kept;
  for (std::size_t i = 0; i < work.paths.size(); ++i)
    (i % 2 == 0 ? kept : half.paths).push_back(std::move(work.paths[i]));
  work.paths = std::move(kept);
  return half;
}

class Coordinator {
 public:
  Coordinator(Explorer& explorer, const Request& request, int channel, const Stopwatch& since_start)
      : explorer_(explorer), request_(request), channel_(channel), since_start_(since_start) {
    status_.lessons = request.lessons;
    for (const Work& work : request.work.value_or(std::vector{explorer.whole_search()})) add(work);
  }

  void replay(const Path& path) {
    pool_.clear();
    absorb(explorer_.run_one(path));
  }

  void search() {
    absorb(explorer_.check_determinism());
    if (request_.estimates_only) return estimate();
    while (!is_over()) {
      if (request_.split != 0) {
        if (split()) return;
      } else if (request_.jobs > 1 && seconds() > seconds_alone) {
        share_out();
        collect();
      } else {
        absorb(explorer_.run_slice(take()));
      }
      if (seconds() > next_report_ && (request_.reports_progress || request_.reports_work))
        report();
    }
  }

  void finish() {
    status_.is_final = true;
    status_.out_of_memory |= Machine::out_of_memory != 0;
    status_.work = work_left();
    status_.seconds = since_start_.seconds();
    workers_.clear();
    send();
  }

 private:
  double seconds() const { return watch_.seconds(); }
  void send() const { system::write_all(channel_, framed(encode(status_))); }

  void add(Work work) {
    if (!work.empty()) pool_.push_back(std::move(work));
  }
  Work take() {
    Work work = std::move(pool_.back());
    pool_.pop_back();
    return work;
  }
  std::vector<Work> work_left() const {
    std::vector<Work> left = pool_;
    for (const Worker& worker : workers_) {
      if (worker.assigned) left.push_back(*worker.assigned);
    }
    return left;
  }
  std::size_t busy_workers() const {
    return std::ranges::count_if(workers_,
                                 [](const Worker& worker) { return worker.assigned.has_value(); });
  }

  bool is_over() {
    status_.gave_up |= first_cut_ && seconds() > *first_cut_ + seconds_after_cut;
    return status_.gave_up || status_.out_of_memory || Machine::stop_requested ||
           (pool_.empty() && busy_workers() == 0);
  }

  // Returns false if the search has had to start again.
  bool absorb(Status slice) {
    if (slice.lessons != status_.lessons) {
      workers_.clear();
      status_ = Status();
      status_.lessons = slice.lessons;
      status_.started_over = true;
      explorer_.start_over(slice.lessons);
      pool_ = {explorer_.whole_search()};
      return false;
    }
    status_.add(slice.tally, slice.problems);
    status_.gave_up |= slice.gave_up;
    status_.out_of_memory |= slice.out_of_memory;
    if (status_.tally.cut != 0 && !first_cut_) first_cut_ = seconds();
    for (Work& work : slice.work) add(std::move(work));
    return true;
  }

  // What the process holds already is shared with each worker, and counted once.
  std::size_t memory_of_worker() const {
    const std::size_t shared = std::min(peak_memory(), request_.memory);
    return shared + (request_.memory - shared) / request_.jobs;
  }

  void share_out() {
    while (workers_.size() < request_.jobs && lost_workers_ <= most_lost_workers) {
      if (workers_.emplace_back(explorer_, memory_of_worker()).is_lost())
        lose(std::prev(workers_.end()));
    }
    std::size_t idle = workers_.size() - busy_workers();
    for (std::size_t i = 0; i < pool_.size() && pool_.size() < idle;) {
      Work half = take_half(pool_[i]);
      i += half.empty() || i + 1 < pool_.size();
      add(std::move(half));
    }
    const bool had_work = !pool_.empty();
    for (Worker& worker : workers_) {
      if (worker.assigned || pool_.empty()) continue;
      worker.give(take());
      --idle;
    }
    if (idle == 0 || had_work) return;
    for (const Worker& worker : workers_) {
      if (worker.assigned) worker.hurry();
    }
  }

  void collect() {
    std::vector<pollfd> watched;
    for (const Worker& worker : workers_) watched.push_back({worker.socket(), POLLIN, 0});
    while (poll(watched.data(), watched.size(), -1) <= 0) {
      if (is_over()) return;
    }
    auto next = workers_.begin();
    for (const pollfd& socket : watched) {
      const auto worker = next++;
      if (socket.revents == 0) continue;
      if (std::optional<Status> slice = worker->receive()) {
        worker->assigned.reset();
        if (!absorb(std::move(*slice))) return;
      } else if (worker->is_lost()) {
        lose(worker);
      }
    }
  }

  void lose(std::list<Worker>::iterator worker) {
    if (worker->assigned) add(*worker->assigned);
    workers_.erase(worker);
    if (++lost_workers_ <= most_lost_workers) return;
    status_.gave_up = true;
    status_.add({Verdict::unknown, "limit", "worker processes keep dying, or cannot be started"});
  }

  void note_size_left(Size size) {
    status_.executions_left = size.executions;
    status_.runs_left = size.runs;
  }

  // The search runs for a moment first, which gives its speed, and may finish it.
  void estimate() {
    while (!is_over() && seconds() < 0.3) absorb(explorer_.run_slice(take()));
    status_.seconds_per_run =
        seconds() / static_cast<double>(status_.tally.executions + status_.tally.blocked + 1);
    if (!is_over()) note_size_left(measure(explorer_, pool_, 2));
  }

  // Returns false if the search has had to start again.
  bool split() {
    Sizer sizer(explorer_, std::exchange(pool_, {}));
    const double end = seconds() + 2;
    while (!sizer.is_finer_than(request_.split) && !status_.gave_up && !Machine::stop_requested &&
           (seconds() < end || sizer.count() < request_.split)) {
      if (!absorb(sizer.refine())) return false;
    }
    for (Work& work : sizer.deal(request_.split)) add(std::move(work));
    note_size_left(measure(explorer_, pool_, 0.3));
    return true;
  }

  // Takes a small share of the time. It is the total that is smoothed, since what is left keeps
  // falling.
  void update_estimate() {
    constexpr double share_of_time = 0.02;
    const auto executions = static_cast<double>(status_.tally.executions);
    const double runs = executions + static_cast<double>(status_.tally.blocked);
    if (seconds_estimating_ <= share_of_time * seconds()) {
      const Stopwatch watch;
      const Size left = measure(explorer_, status_.work, share_of_time * seconds_between_reports);
      seconds_estimating_ += watch.seconds();
      const double share = std::max(0.2, 1.0 / ++estimates_);
      total_.executions += share * (executions + left.executions - total_.executions);
      total_.runs += share * (runs + left.runs - total_.runs);
    }
    note_size_left(
        {std::max(total_.executions - executions, 0.0), std::max(total_.runs - runs, 0.0)});
  }

  void report() {
    next_report_ = seconds() + seconds_between_reports;
    status_.work = work_left();
    if (request_.reports_progress) update_estimate();
    if (!request_.reports_work) status_.work.clear();
    status_.seconds = since_start_.seconds();
    send();
  }

  Explorer& explorer_;
  const Request& request_;
  int channel_;
  Stopwatch since_start_;
  Stopwatch watch_;  // From the end of the prologue.
  Status status_;
  std::vector<Work> pool_;  // What no worker has.
  std::list<Worker> workers_;
  unsigned lost_workers_ = 0;
  std::optional<double> first_cut_;
  double next_report_ = seconds_between_reports;
  Size total_;
  double seconds_estimating_ = 0;
  unsigned estimates_ = 0;
};

}  // namespace

void coordinate(Explorer& explorer, const Request& request, const std::optional<Replay>& replay,
                int channel, const Stopwatch& since_start) {
  Coordinator coordinator(explorer, request, channel, since_start);
  replay ? coordinator.replay(replay->path) : coordinator.search();
  coordinator.finish();
}

}  // namespace seriatim::runtime
