#include <algorithm>

#include "check/explain/explain.hpp"
#include "report/wording.hpp"

namespace seriatim::checking {
namespace {

constexpr std::size_t most_states = 6;
constexpr std::size_t most_steps = 400;
constexpr std::size_t most_reordered = 12;
constexpr std::size_t widest_state = 60;

// Tries other endings of a partial order. A state counts if it is reached with all that precedes
// the culprit done, if all that returns before the culprit can still be done after it, and if it
// rejects the culprit.
class Endings {
 public:
  Endings(const Violation& violation, Index culprit, std::vector<Index> open)
      : violation_(violation), culprit_(culprit), open_(std::move(open)) {}

  std::vector<std::string> states_from(const detail::Replay& replay) {
    explore(replay);
    return std::move(states_);
  }

 private:
  Time return_of(Index op) const { return violation_.subject.interval(violation_.ids[op]).ret; }

  // Whether the ending can be completed.
  bool explore(const detail::Replay& replay) {
    Index now = violation_.task.last[culprit_];
    bool completes = true;
    for (const Index op : open_) {
      if (op == none) continue;
      now = std::min(now, violation_.task.last[op]);
      completes &= return_of(op) >= return_of(culprit_);
    }
    for (Index& slot : open_) {
      if (slot > now || steps_ >= most_steps || states_.size() >= most_states) continue;
      ++steps_;
      const Index op = std::exchange(slot, none);
      const std::unique_ptr<detail::Replay> next = replay.clone();
      if (next->step(violation_.ids[op])) completes |= explore(*next);
      slot = op;
    }
    if (completes && now >= culprit_ && states_.size() < most_states &&
        !replay.clone()->step(violation_.ids[culprit_])) {
      std::string state = report::shortened(replay.describe_state(), widest_state);
      if (!state.empty() && std::ranges::count(states_, state) == 0)
        states_.push_back(std::move(state));
    }
    return completes;
  }

  const Violation& violation_;
  Index culprit_;
  std::vector<Index> open_;  // `none` while taken.
  std::vector<std::string> states_;
  std::size_t steps_ = 0;
};

}  // namespace

std::vector<std::string> possible_states(const Violation& violation, std::span<const Index> order,
                                         Index culprit) {
  const Task& task = violation.task;
  const auto follows = std::ranges::find_if(
      order, [&](Index op) { return op == culprit || op > task.last[culprit]; });
  order = {order.begin(), follows};
  const std::size_t fixed = order.size() - std::min(order.size(), most_reordered / 2);

  std::vector<bool> placed(task.size());
  const std::unique_ptr<detail::Replay> replay = violation.subject.replay();
  for (const Index op : order.first(fixed)) replay->step(violation.ids[op]);
  for (const Index op : order) placed[op] = true;
  std::vector<Index> open(order.begin() + static_cast<std::ptrdiff_t>(fixed), order.end());
  const Time culprit_returns = violation.subject.interval(violation.ids[culprit]).ret;
  for (Index op = task.last[culprit] + 1; op-- > 0;) {
    if (placed[op] || op == culprit) continue;
    // An order that stops short of the culprit says nothing of the states that it met.
    if (violation.subject.interval(violation.ids[op]).ret < culprit_returns) return {};
    if (open.size() < most_reordered) open.push_back(op);
  }
  std::vector<std::string> states =
      Endings(violation, culprit, std::move(open)).states_from(*replay);
  std::ranges::sort(states);
  return states;
}

}  // namespace seriatim::checking
