// A write expires once an operation that was called after it returned, and that shows another
// value, has itself returned. A read is stale if every write of its value has expired before its
// call, and no other is called before its return.
//
// Reads, writes and swaps come in no order that a processor could predict, so the sweeps treat them
// all alike: one that needs or leaves nothing uses a spare value instead.
#include <algorithm>

#include "check/cell.hpp"

namespace seriatim::checking {
namespace {

// Of the required operations that show a value and are called at some point or later.
struct Soonest {
  Index last = none;  // Of the one that returns first.
  Index shows = none;
  Index last_unlike = none;  // Of the first to return that shows something else.

  Index expiry_of(Index value) const { return choose(shows == value, last_unlike, last); }

  Soonest with(Index other_last, Index other_shows) const {
    const Index loser = choose(other_shows == shows, none, std::max(last, other_last));
    return {std::min(last, other_last), choose(other_last < last, other_shows, shows),
            std::min(last_unlike, loser)};
  }
};

// The read and the last-called operation before it that shows another value, if its own was ever
// stored.
Decision blame(const Cell& cell, const Task& task, Index read) {
  const Index value = cell.accesses[read].needs;
  const auto earlier = std::span(cell.accesses).first(read);
  if (value != 0 && std::ranges::count(earlier, value, &Cell::Access::leaves) == 0) {
    return violated_by({read});
  }
  const auto spoils = [&](Index op) {
    const Index shown = cell.accesses[op].shows();
    return task.required[op] && task.last[op] < read && shown != none && shown != value;
  };
  Index spoiler = read - 1;
  while (!spoils(spoiler)) --spoiler;
  return violated_by({spoiler, read});
}

}  // namespace

Decision find_stale_read(const Cell& cell, const Task& task) {
  const Index size = task.size();
  const Index spare = cell.values;
  const std::span<const Cell::Access> accesses = cell.accesses;

  std::vector<Soonest> soonest = filled<Soonest>(std::size_t{size} + 1);
  std::vector<Index> next_writer = filled<Index>(std::size_t{spare} + 1, none);
  // The value that each operation must get from one called before it.
  std::vector<Index> inherits = filled<Index>(size);
  Soonest running;
  for (Index op = size; op-- > 0;) {
    const auto [needs, leaves, differs] = accesses[op];
    const Index last = choose(task.required[op] != 0, task.last[op], none);
    const Index shows = accesses[op].shows();
    const Index needed = std::min(needs, spare);
    inherits[op] = choose(next_writer[needed] > last, needed, spare);
    next_writer[std::min(leaves, spare)] = op;
    soonest[op] = running = running.with(choose(shows == none, none, last), shows);
  }

  // For each value, the first point at which all of its writes so far have expired.
  std::vector<std::uint64_t> expired_from = filled<std::uint64_t>(std::size_t{spare} + 1);
  expired_from[0] = std::uint64_t{running.expiry_of(0)} + 1;
  expired_from[spare] = none;
  for (Index op = 0; op < size; ++op) {
    if (expired_from[inherits[op]] <= op) return blame(cell, task, op);
    const Index stored = std::min(accesses[op].leaves, spare);
    const Index expiry = soonest[std::min(task.last[op], size - 1) + 1].expiry_of(stored);
    expired_from[stored] = std::max(expired_from[stored], std::uint64_t{expiry} + 1);
  }
  return {};
}

}  // namespace seriatim::checking
