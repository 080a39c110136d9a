#include "check/validate.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

namespace seriatim::checking {
namespace {

// Whether real time lets each operation follow those that it was given before.
class Clock {
 public:
  bool admits(detail::Interval interval) {
    now_ = std::max(now_, interval.call);
    return now_ <= interval.ret;
  }

 private:
  Time now_ = std::numeric_limits<Time>::min();
};

// For a model that has too many possible states for a replay to follow: depth first, through all.
bool has_legal_path(const Subject& subject, std::span<const Index> order, Meter& meter) {
  using Point = std::pair<Index, std::uint64_t>;  // Steps taken, and the state.
  const std::unique_ptr<detail::StateSpace> states = subject.state_space();
  std::vector<Point> pending = {{0, 0}};
  std::set<Point> seen;
  while (!pending.empty() && pending.back().first < order.size()) {
    meter.spend();
    const auto [taken, state] = pending.back();
    pending.pop_back();
    std::vector<std::uint64_t> next;
    states->step(state, order[taken], taken, next);
    std::ranges::reverse(next);
    for (const std::uint64_t after : next) {
      if (seen.emplace(taken + 1, after).second) pending.emplace_back(taken + 1, after);
    }
  }
  return !pending.empty();
}

}  // namespace

std::size_t legal_length(const Subject& subject, std::span<const Index> order, Meter& meter) {
  const std::unique_ptr<detail::Replay> replay = subject.replay();
  Clock clock;
  // Fetching many intervals at once also brings their operations into the cache.
  std::array<detail::Interval, 32> intervals;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i % intervals.size() == 0) {
      const std::size_t count = std::min(intervals.size(), order.size() - i);
      subject.intervals(order.subspan(i, count), intervals.data());
      meter.spend(count);
    }
    if (!clock.admits(intervals[i % intervals.size()]) || !replay->step(order[i])) return i;
  }
  return order.size();
}

bool is_linearization(const Subject& subject, std::span<const Index> operations,
                      std::span<const Index> order, std::span<std::uint8_t> marks, Meter& meter) {
  for (const Index id : operations) marks[id] = 0;
  for (const Index id : order) {
    if (marks[id]++ != 0) return false;
  }
  std::size_t found = 0;
  for (const Index id : operations) {
    if (marks[id] == 0 && subject.interval(id).ret != never) return false;
    found += marks[id];
  }
  if (found != order.size()) return false;
  if (legal_length(subject, order, meter) == order.size()) return true;
  Clock clock;
  return std::ranges::all_of(order, [&](Index id) { return clock.admits(subject.interval(id)); }) &&
         has_legal_path(subject, order, meter);
}

}  // namespace seriatim::checking
