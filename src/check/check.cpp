// Linearizability is local (Herlihy and Wing, 1990): a history holds if each object's part of it
// does. The partitions take turns in rounds of growing effort, so a hard one cannot hide a
// violation in another, and which violations are reported does not depend on the number of threads.
#include <malloc.h>

#include <algorithm>
#include <exception>
#include <numeric>
#include <thread>

#include "check/decider.hpp"
#include "check/explain/explain.hpp"
#include "check/validate.hpp"
#include "check/watch.hpp"

namespace seriatim::checking {
namespace {

constexpr std::size_t most_explained = 3;
// Below this, starting threads costs more than the first round does.
constexpr Index fewest_operations_for_threads = 20'000;

// A partition that is being decided, or that is violated and awaits its explanation.
struct Job {
  std::span<Index> ids;
  Task task;
  std::unique_ptr<Object> object;
  Meter meter;
  std::optional<Decider> decider;
  std::unique_ptr<Object> look_alike;
  std::optional<Decider> guesser;
  Decision decision;
  Index reported_progress = 0;
};

class Checker {
 public:
  Checker(const Subject& subject, const CheckOptions& options)
      : subject_(subject), options_(options), watch_(options), marks_(subject.size()) {}

  CheckResult run() {
    specialist_ = subject_.specialist();
    split();
    std::vector<Index> open(jobs_.size());
    std::iota(open.begin(), open.end(), 0);
    for (bool first = true; !open.empty() && !violated_ && !stopped_; first = false) {
      run_round(open, !first || subject_.size() >= fewest_operations_for_threads);
      std::erase_if(open, [&](Index part) { return !jobs_[part] || !jobs_[part]->decider; });
    }
    for (const Index part : open) {
      if (jobs_[part]) settle(part);
    }
    conclude();
    return std::move(result_);
  }

 private:
  void split() {
    const std::vector<Index> part_of = partition_of(subject_, specialist_.get());
    if (part_of.empty()) {
      ids_ = filled<Index>(subject_.size());
      std::iota(ids_.begin(), ids_.end(), 0);
      if (!ids_.empty()) starts_.push_back(0);
    } else {
      ids_ = sorted_by_key(part_of, std::ranges::max(part_of) + 1);
      for (Index i = 0; i < ids_.size(); ++i) {
        if (i == 0 || part_of[ids_[i]] != part_of[ids_[i - 1]]) starts_.push_back(i);
      }
    }
    jobs_.resize(starts_.size());
    for (const Index start : starts_) result_.partitions.push_back({.first = ids_[start]});
    starts_.push_back(subject_.size());
  }

  void run_round(std::span<const Index> parts, bool worth_threads) {
    const std::size_t threads =
        worth_threads ? std::min<std::size_t>(watch_.budget().jobs(), parts.size()) : 1;
    const std::size_t batch = 1 + parts.size() / (64 * threads);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      try {
        for (std::size_t begin; !stopped_ && (begin = next.fetch_add(batch)) < parts.size();) {
          for (const Index part : parts.subspan(begin, std::min(batch, parts.size() - begin))) {
            if (!stopped_) take_turn(part);
          }
        }
      } catch (...) {
        const std::lock_guard lock(mutex_);
        if (!failure_) failure_ = std::current_exception();
        stopped_ = true;
      }
    };
    {
      std::vector<std::jthread> helpers;
      while (helpers.size() + 1 < threads) helpers.emplace_back(work);
      work();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  void open(Index part) {
    Job& job = *(jobs_[part] = std::make_unique<Job>());
    job.ids = std::span(ids_).subspan(starts_[part], starts_[part + 1] - starts_[part]);
    job.task = make_task(subject_, job.ids);
    if (specialist_) job.object = specialist_->open(job.ids);
    if (!job.object) job.object = generic_object(subject_, job.ids);
    job.meter = Meter([this, &job] {
      const Index passed = job.decider ? job.decider->returns_passed() : job.reported_progress;
      if (passed != job.reported_progress) report_progress(job, passed);
      watch_.poll();
    });
    job.decider.emplace(*job.object, job.task, job.meter);
    if (specialist_) job.look_alike = specialist_->look_alike(job.ids);
    if (job.look_alike) job.guesser.emplace(*job.look_alike, job.task, job.meter);
  }

  // Whether that has settled the partition.
  bool follow_look_alike(Index part) {
    Job& job = *jobs_[part];
    if (!job.guesser || !job.guesser->advance()) return false;
    Decision guess = job.guesser->conclude();
    job.guesser.reset();
    for (Index& op : guess.order) op = job.ids[op];
    if (guess.verdict != Verdict::holds) return false;
    if (!is_linearization(subject_, job.ids, guess.order, marks_, job.meter)) return false;
    report_progress(job, job.task.size());
    result_.partitions[part].verdict = Verdict::holds;
    result_.partitions[part].order = std::move(guess.order);
    jobs_[part].reset();
    return true;
  }

  void report_progress(Job& job, Index passed) {
    watch_.add_progress(std::int64_t{passed} - std::exchange(job.reported_progress, passed));
  }

  void take_turn(Index part) {
    try {
      // Partitions too small to poll for themselves must not outrun the limits together.
      if (part % 16 == 0) watch_.poll();
      if (!jobs_[part]) open(part);
      if (!follow_look_alike(part) && jobs_[part]->decider->advance()) settle(part);
    } catch (const Stopped& stop) {
      give_up(part, stop);
    } catch (const std::bad_alloc&) {
      jobs_[part].reset();
      give_up(part, {"memory ran out", /*for_memory=*/true});
    }
  }

  void give_up(Index part, const Stopped& stop) {
    if (jobs_[part] && jobs_[part]->decider) settle(part);
    jobs_[part].reset();
    if (stop.for_memory) malloc_trim(0);
    const std::lock_guard lock(mutex_);
    if (result_.reason.empty()) result_.reason = stop.reason;
    if (!stop.for_memory) stopped_ = true;
  }

  // Records what is known of the partition, and frees its search.
  void settle(Index part) {
    Job& job = *jobs_[part];
    job.decision = job.decider->conclude();
    job.decider.reset();
    Partition& partition = result_.partitions[part];
    std::vector<Index> order = std::move(job.decision.order);
    for (Index& op : order) op = job.ids[op];
    if (job.decision.verdict == Verdict::holds) {
      if (!is_linearization(subject_, job.ids, order, marks_, job.meter)) {
        throw Stopped{
            "the order that was found failed its replay: the model is not deterministic, one of "
            "its "
            "hints is false, or Seriatim has a bug"};
      }
      report_progress(job, job.task.size());
    }
    if (job.decision.verdict == Verdict::violated && specialist_) {
      if (std::string doubt = specialist_->doubt(job.ids, job.task, job.meter); !doubt.empty()) {
        job.decision.verdict = Verdict::unknown;
        const std::lock_guard lock(mutex_);
        result_.reason = std::move(doubt);
      }
    }
    partition.order = std::move(order);
    partition.verdict = job.decision.verdict;
    if (partition.verdict == Verdict::violated) violated_ = true;
    if (partition.verdict != Verdict::violated || !options_.explain) jobs_[part].reset();
  }

  void conclude() {
    result_.verdict = Verdict::holds;
    for (const Partition& partition : result_.partitions) {
      result_.verdict = worst(result_.verdict, partition.verdict);
    }
    result_.seconds = watch_.budget().seconds_spent();
    if (result_.verdict == Verdict::holds) result_.reason.clear();
    if (result_.verdict != Verdict::violated) return;
    result_.reason = "no order of the operations is legal";
    if (!options_.explain) return;
    explain_violations();
    result_.reason = result_.explanations.front().sentence;
    result_.explanation_seconds = watch_.budget().seconds_spent() - result_.seconds;
  }

  void explain_violations() {
    std::vector<std::pair<Time, Index>> violated;
    for (Index part = 0; part < jobs_.size(); ++part) {
      if (!jobs_[part]) continue;
      const Job& job = *jobs_[part];
      const Index latest =
          job.decision.core.empty() ? job.decision.stuck : std::ranges::max(job.decision.core);
      violated.emplace_back(subject_.interval(job.ids[latest]).call, part);
    }
    std::ranges::sort(violated);
    violated.resize(std::min(violated.size(), most_explained));
    for (const auto& [time, part] : violated) {
      Job& job = *jobs_[part];
      result_.explanations.push_back(
          explain({subject_, job.ids, job.task, *job.object, jobs_.size() > 1}, job.decision,
                  job.meter, result_.partitions[part].order));
    }
    std::ranges::stable_sort(result_.explanations, {}, [&](const Explanation& explanation) {
      return subject_.interval(explanation.culprit).ret;
    });
  }

  const Subject& subject_;
  const CheckOptions& options_;
  Watch watch_;
  std::shared_ptr<const detail::Specialist> specialist_;
  std::vector<Index> ids_;     // Places in the history, partition by partition.
  std::vector<Index> starts_;  // Of each partition in `ids_`, and then the end.
  std::vector<std::unique_ptr<Job>> jobs_;
  std::vector<std::uint8_t> marks_;
  std::atomic<bool> violated_ = false;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;  // For `failure_` and the result's reason.
  std::exception_ptr failure_;
  CheckResult result_;
};

}  // namespace
}  // namespace seriatim::checking

seriatim::CheckResult seriatim::detail::check(const Subject& subject, const CheckOptions& options) {
  return checking::Checker(subject, options).run();
}
