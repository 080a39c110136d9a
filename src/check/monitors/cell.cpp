#include "check/cell.hpp"

#include <algorithm>
#include <queue>

#include "check/monitors/lineage.hpp"

namespace seriatim::checking {

Decision find_stale_read(const Cell& cell, const Task& task) {
  const std::vector<Index> returns = by_return(task);
  // For each operation that needs a value: the last-called one before it that shows another.
  std::vector<Index> spoiler(task.size(), none);
  Index latest = none;
  Index latest_unlike = none;  // Of those that show a value other than the one that `latest` does.
  const auto shows = [&](Index op) { return op == none ? none : cell.accesses[op].shows(); };
  const auto later = [](Index a, Index b) { return b == none || a > b; };
  auto returned = returns.begin();
  for (Index op = 0; op < task.size(); ++op) {
    for (; returned != returns.end() && task.last[*returned] < op; ++returned) {
      if (!task.required[*returned] || shows(*returned) == none) continue;
      if (later(*returned, latest)) {
        if (shows(*returned) != shows(latest)) latest_unlike = latest;
        latest = *returned;
      } else if (shows(*returned) != shows(latest) && later(*returned, latest_unlike)) {
        latest_unlike = *returned;
      }
    }
    spoiler[op] = shows(latest) != cell.accesses[op].needs ? latest : latest_unlike;
  }

  // For each value, one more than the last point at which a writer called so far can store it.
  std::vector<std::uint64_t> storable_before(cell.values);
  Index called = 0;
  for (const Index op : returns) {
    for (; called <= task.last[op]; ++called) {
      const Index value = cell.accesses[called].leaves;
      if (value == none) continue;
      storable_before[value] =
          std::max(storable_before[value], std::uint64_t{task.last[called]} + 1);
    }
    const Index value = cell.accesses[op].needs;
    if (!task.required[op] || value == none) continue;
    if (value != 0 && storable_before[value] == 0) return violated_by({op});
    if (spoiler[op] != none && storable_before[value] <= spoiler[op]) {
      return violated_by({spoiler[op], op});
    }
  }
  return {};
}

Decision monitor_distinct_writes(const Cell& cell, const Task& task) {
  constexpr Index several = Descent::start - 1;
  std::vector<Index> writer(cell.values, none);
  writer[0] = Descent::start;
  for (Index op = 0; op < task.size(); ++op) {
    const Index value = cell.accesses[op].leaves;
    if (value != none) writer[value] = writer[value] == none ? op : several;
  }
  bool exact = true;
  std::vector<Descent> descents(task.size());
  for (Index op = 0; op < task.size(); ++op) {
    const Cell::Access& access = cell.accesses[op];
    descents[op].writes = access.leaves != none;
    if (access.needs != none && writer[access.needs] != several) {
      // With no writer at all, it descends from itself, which is refuted if it has to happen.
      descents[op].source = writer[access.needs] != none ? writer[access.needs] : op;
    } else if (access.needs != none || access.differs != none) {
      exact &= !task.required[op] && !descents[op].writes;
    }
  }
  Decision decision = check_lineage(task, descents);
  return exact || decision.verdict == Verdict::violated ? decision : Decision{};
}

// Nothing is gained by flipping the flag before some return forces it, and of the flips that are
// open then, the one that returns first leaves the most freedom.
Decision monitor_flag(const Cell& cell, const Task& task) {
  for (Index op = 0; op < task.size(); ++op) {
    const Cell::Access& access = cell.accesses[op];
    const bool unusual = task.required[op] ? access.is_write() : task.last[op] != none;
    if (access.leaves != none && unusual) return {};
  }
  using Flip = std::pair<Index, Index>;  // Last point, and operation.
  std::priority_queue<Flip, std::vector<Flip>, std::greater<>> flips_to[2];
  std::vector<Index> waiting;  // Reads of the value that the flag does not have.
  std::vector<bool> done(task.size());
  Decision decision{.verdict = Verdict::holds};
  const auto take = [&](Index op) {
    done[op] = true;
    decision.order.push_back(op);
  };
  Index value = 0;
  Index called = 0;
  for (const Index op : by_return(task)) {
    for (; called <= task.last[op]; ++called) {
      const Cell::Access& access = cell.accesses[called];
      if (access.leaves != none) {
        flips_to[access.leaves].emplace(task.last[called], called);
      } else if (task.required[called]) {
        access.needs != (value ^ 1) ? take(called) : waiting.push_back(called);
      }
    }
    while (task.required[op] && !done[op]) {
      value ^= 1;
      if (flips_to[value].empty()) return {.verdict = Verdict::violated, .stuck = op};
      take(flips_to[value].top().second);
      flips_to[value].pop();
      std::ranges::for_each(waiting, take);
      waiting.clear();
    }
  }
  return decision;
}

}  // namespace seriatim::checking
