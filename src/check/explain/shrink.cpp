// Deleting an operation could make a new violation: without its write, a read is illegal. So
// nothing is deleted. An operation is made optional instead, which keeps every linearization (see
// Task), and whatever is still refuted after that is a fault of the history itself.
#include <algorithm>
#include <optional>

#include "check/decider.hpp"
#include "check/explain/explain.hpp"

namespace seriatim::checking {
namespace {

// Shrinking may cost this many steps, plus this multiple of what the verdict cost.
constexpr std::uint64_t free_steps = 3'000'000;
constexpr std::uint64_t verdict_multiple = 3;
// On top of that, so many attempts get a pass over the task free, which is all that a monitor
// needs.
constexpr int free_passes = 50;
// With some models, making operations optional only ever makes the search harder.
constexpr int most_undecided_in_a_row = 4;

class Shrinker {
 public:
  Shrinker(const Violation& violation, Meter& meter)
      : violation_(violation),
        meter_(meter),
        deadline_(free_steps + (1 + verdict_multiple) * meter.spent()),
        returns_(by_return(violation.task)),
        rank_(violation.task.size(), none) {
    // The task has lost the order of returns between two calls; the history has it.
    const auto time_of = [&](Index op) {
      return violation.subject.interval(violation.ids[op]).ret;
    };
    for (auto tie = returns_.begin(); tie != returns_.end();) {
      const auto end = std::find_if(tie, returns_.end(), [&](Index op) {
        return violation.task.last[op] != violation.task.last[*tie];
      });
      if (end - tie > 1)
        std::ranges::sort(tie, end, {}, [&](Index op) { return std::pair(time_of(op), op); });
      tie = end;
    }
    for (Index rank = 0; rank < returns_.size(); ++rank) rank_[returns_[rank]] = rank;
  }

  Shrunk run(const Decision& decision) {
    result_.core = returns_;
    Shrunk first;
    try {
      // A monitor's core is confirmed, not trusted: it is only ever used to skip work.
      if (!decision.core.empty() && try_core(finished_of(decision.core))) minimise();
      first = result_;
      find_earliest(decision.stuck);
      if (!result_.minimal || result_.core.back() != first.core.back()) minimise();
    } catch (const Stopped&) {
      // What has been reached is still a violation, but a small one says more than an early one.
      if (first.minimal && first.core.size() < result_.core.size()) return first;
    }
    return std::move(result_);
  }

 private:
  std::vector<Index> finished_of(std::vector<Index> ops) const {
    std::erase_if(ops, [&](Index op) { return op == none || rank_[op] == none; });
    std::ranges::sort(ops, {}, [&](Index op) { return rank_[op]; });
    ops.erase(std::ranges::unique(ops).begin(), ops.end());
    return ops;
  }

  // No one attempt may use more than a part of what is left.
  Decision decide(std::span<const Index> required) {
    if (meter_.spent() >= deadline_ || undecided_in_a_row_ == most_undecided_in_a_row)
      throw Stopped{};
    const Task task = violation_.task.requiring(required);
    if (attempts_++ < free_passes) deadline_ += task.size();
    const std::uint64_t limit = meter_.spent() + (deadline_ - meter_.spent()) / 6;
    Decider decider(violation_.object, task, meter_, /*expect_hard=*/true);
    while (!decider.advance() && meter_.spent() < limit) {
    }
    Decision decision = decider.conclude();
    undecided_in_a_row_ = decision.verdict == Verdict::unknown ? undecided_in_a_row_ + 1 : 0;
    inconclusive_ |= undecided_in_a_row_ > 0;
    return decision;
  }

  // Adopts the operations, or a part of them, if they are a violation.
  bool try_core(std::span<const Index> required, std::vector<Index>* order = nullptr) {
    if (required.empty()) return false;
    Decision decision = decide(required);
    if (decision.verdict == Verdict::holds && order) *order = std::move(decision.order);
    if (decision.verdict != Verdict::violated) return false;
    result_.core = std::vector(required.begin(), required.end());
    suggestion_ = finished_of(std::move(decision.core));
    std::erase_if(suggestion_, [&](Index op) { return rank_[op] > rank_[result_.core.back()]; });
    return true;
  }

  void try_suggestion() {
    const std::vector<Index> suggested = std::exchange(suggestion_, {});
    if (suggested.size() < result_.core.size()) try_core(suggested);
  }

  // Looks for the fewest returns that are a violation: outwards from a guess, then by halving.
  void find_earliest(Index stuck) {
    inconclusive_ = false;
    Index fine = 0;
    Index bad = rank_[result_.core.back()] + 1;
    Index probe = stuck != none && rank_[stuck] < bad ? rank_[stuck] + 1 : bad;
    for (Index stride = 1; bad - fine > 1; stride = std::min(2 * stride, none / 4)) {
      if (probe <= fine || probe >= bad) probe = stride == 1 ? bad - 1 : fine + (bad - fine) / 2;
      if (try_core(std::span(returns_).first(probe), &result_.order)) {
        result_.minimal = false;
        try_suggestion();
        bad = rank_[result_.core.back()] + 1;
        probe = bad - std::min(bad, stride);
      } else {
        fine = probe;
        probe += stride;
      }
    }
    result_.earliest = !inconclusive_;
  }

  // Causes tend to lie just before their effect, so first keep only the latest few. Then drop runs
  // of shrinking length, the latest first, so that an earlier failure is preferred to a later one.
  void minimise() {
    inconclusive_ = false;
    result_.minimal = false;
    for (std::size_t kept = 1; 2 * kept < result_.core.size(); kept *= 2) {
      if (try_core(std::span(result_.core).last(kept))) break;
    }
    try_suggestion();
    for (std::size_t run = result_.core.size(); run > 1;) {
      run = (run + 1) / 2;
      for (std::size_t end = result_.core.size(); end > 0; end -= std::min(end, run)) {
        std::vector<Index> rest = result_.core;
        const auto stop = rest.begin() + static_cast<std::ptrdiff_t>(end);
        rest.erase(stop - static_cast<std::ptrdiff_t>(std::min(end, run)), stop);
        // Once the earliest point is known, nothing without the culprit can be a violation.
        if (!result_.earliest || end < result_.core.size()) try_core(rest);
      }
    }
    result_.minimal = !inconclusive_;
  }

  const Violation& violation_;
  Meter& meter_;
  std::uint64_t deadline_;
  std::vector<Index> returns_;
  std::vector<Index> rank_;        // In `returns_`.
  std::vector<Index> suggestion_;  // A monitor's core of the last violation.
  bool inconclusive_ = false;
  int attempts_ = 0;
  int undecided_in_a_row_ = 0;
  Shrunk result_;
};

}  // namespace

Shrunk shrink(const Violation& violation, const Decision& decision, Meter& meter) {
  return Shrinker(violation, meter).run(decision);
}

}  // namespace seriatim::checking
