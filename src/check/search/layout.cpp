#include "check/search/layout.hpp"

#include <algorithm>

namespace seriatim::checking {

Layout::Layout(const Task& task, std::span<const Traits> traits, const Scope& scope)
    : ops(filled<Op>(task.size())) {
  std::vector<Index> lasts = filled<Index>(task.size(), none);
  for (Index op = 0; op < task.size(); ++op) {
    const bool may_be_over = op < scope.from || (scope.starts_with_overwrite && op != scope.from &&
                                                 op <= task.last[scope.from]);
    const bool required = task.required[op] && !may_be_over;
    Index last = task.last[op] != none ? task.last[op] : traits[op].useful_until;
    if (task.last[op] == none && scope.lifetime != none) {
      last = std::min({last, op + scope.lifetime, task.size() - 1});
    }
    if (traits[op].absent || (!required && traits[op].read_only)) continue;
    if (last < std::max(op, scope.from)) continue;
    ops[op] = {.last = last, .required = required};
    lasts[op] = last;
    if (last == none) unfinished.push_back(op);
  }
  returns = sorted_by_key(lasts, task.size());

  auto retired = returns.begin();  // The next operation to give up its slot.
  for (Index op = 0; op < task.size(); ++op) {
    if (lasts[op] == none) continue;
    if (lasts[*retired] < op) {
      ops[op].previous = *retired;
      ops[op].slot = ops[*retired++].slot;
    } else {
      ops[op].slot = slots++;
    }
  }

  goal = static_cast<Index>(returns.size());
  while (goal > 0 &&
         !(ops[returns[goal - 1]].required && lasts[returns[goal - 1]] <= scope.until)) {
    --goal;
  }
}

}  // namespace seriatim::checking
