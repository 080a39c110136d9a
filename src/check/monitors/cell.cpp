#include "check/cell.hpp"

#include <algorithm>
#include <queue>

#include "check/monitors/lineage.hpp"

namespace seriatim::checking {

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
