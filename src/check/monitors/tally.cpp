// A counter's value is bounded by the additions that must have happened and those that may have.
// Counting from the start, the bounds drift apart with each unfinished addition; counting from an
// earlier read, they do not.
#include "check/tally.hpp"

#include <algorithm>

namespace seriatim::checking {
namespace {

__extension__ using Wide = __int128;

// The fewest of the required additions in [begin, read) that precede the read and make up `gap`,
// whose sign says which way they must push.
std::vector<Index> enough_additions(const Tally& tally, const Task& task, Index begin, Index read,
                                    Wide gap) {
  const int sign = gap > 0 ? 1 : -1;
  const auto push = [&](Index op) { return Wide{tally.accesses[op].amount} * sign; };
  std::vector<Index> additions;
  for (Index op = read; op-- > begin;) {
    if (task.required[op] && !tally.accesses[op].is_read && task.last[op] < read && push(op) > 0) {
      additions.push_back(op);
    }
  }
  std::ranges::stable_sort(additions, std::greater(), push);
  std::size_t needed = 0;
  for (gap *= sign; gap > 0 && needed < additions.size(); ++needed) gap -= push(additions[needed]);
  additions.resize(needed);
  return additions;
}

class Bounds {
 public:
  Bounds(const Tally& tally, const Task& task)
      : tally_(tally),
        task_(task),
        rises_(task.size() + 1),
        falls_(task.size() + 1),
        settled_(task.size()) {
    for (Index op = 0; op < task.size(); ++op) {
      const std::int64_t added = tally.accesses[op].is_read ? 0 : amount(op);
      rises_[op + 1] = rises_[op] + std::max<std::int64_t>(added, 0);
      falls_[op + 1] = falls_[op] + std::min<std::int64_t>(added, 0);
    }
  }

  Decision check() {
    const std::vector<Index> returns = by_return(task_);
    auto returned = returns.begin();
    for (Index op = 0; op < task_.size(); ++op) {
      for (; returned != returns.end() && task_.last[*returned] < op; ++returned)
        note_return(*returned);
      if (!task_.required[op] || !tally_.accesses[op].is_read) continue;
      settled_[op] = over_;
      std::vector<Index> core;
      if (breaks_bounds_of_reads(op, core) || breaks_bounds_of_start(op, core)) {
        core.push_back(op);
        return violated_by(std::move(core));
      }
    }
    return {};
  }

 private:
  std::int64_t amount(Index op) const { return tally_.accesses[op].amount; }
  Wide headroom(Index read) const { return Wide{amount(read)} - settled_[read]; }

  void note_return(Index op) {
    if (!tally_.accesses[op].is_read) {
      over_ += amount(op);
      if (task_.required[op]) (amount(op) > 0 ? risen_ : fallen_) += amount(op);
    } else if (task_.required[op]) {
      if (highest_ == none || amount(op) >= amount(highest_)) highest_ = op;
      if (tightest_ == none || headroom(op) <= headroom(tightest_)) tightest_ = op;
    }
  }

  bool breaks_bounds_of_start(Index read, std::vector<Index>& core) const {
    const Wide change = Wide{amount(read)} - tally_.start;
    const Wide below = change - falls_[task_.last[read] + 1];
    const Wide above = change - rises_[task_.last[read] + 1];
    if (below < risen_) {
      if (below >= 0) core = enough_additions(tally_, task_, 0, read, below + 1);
    } else if (above > fallen_) {
      if (above <= 0) core = enough_additions(tally_, task_, 0, read, above - 1);
    }
    return below < risen_ || above > fallen_;
  }

  bool breaks_bounds_of_reads(Index read, std::vector<Index>& core) const {
    constexpr Index farthest_scan = 256;
    if (!tally_.only_grows || highest_ == none) return false;
    if (amount(read) > headroom(tightest_) + rises_[task_.last[read] + 1]) {
      core = {tightest_};
      return true;
    }
    const Index begin = std::max(task_.last[highest_] + 1, read - std::min(read, farthest_scan));
    Wide least = amount(highest_);
    for (Index op = begin; op < read; ++op) {
      if (task_.required[op] && !tally_.accesses[op].is_read && task_.last[op] < read)
        least += amount(op);
    }
    if (amount(read) >= least) return false;
    const Wide growth = Wide{amount(read)} - amount(highest_);
    if (growth >= 0) core = enough_additions(tally_, task_, begin, read, growth + 1);
    core.push_back(highest_);
    return true;
  }

  const Tally& tally_;
  const Task& task_;
  std::vector<std::int64_t> rises_, falls_;  // Sums of the additions called before each point.
  std::vector<std::int64_t> settled_;        // By read: `over_` when it was called.
  std::int64_t over_ = 0;                    // The sum of the additions that have returned.
  std::int64_t risen_ = 0, fallen_ = 0;      // The same, of the required ones, by sign.
  Index highest_ = none;                     // Of the reads that have returned.
  Index tightest_ = none;
};

}  // namespace

Decision find_read_out_of_bounds(const Tally& tally, const Task& task) {
  return Bounds(tally, task).check();
}

}  // namespace seriatim::checking
