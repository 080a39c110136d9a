#include "check/search/layout.hpp"

#include <algorithm>

namespace seriatim::checking {

Layout::Layout(const Task& task, std::span<const Traits> traits, const Scope& scope)
    : ops(filled<Op>(task.size())) {
  std::vector<Index> lasts = filled(task.size(), none);
  for (Index op = 0; op < task.size(); ++op) {
    const bool may_be_over = op < scope.from || (scope.starts_with_overwrite && op != scope.from &&
                                                 op <= task.last[scope.from]);
    const bool required = task.required[op] && !may_be_over;
    Index last = task.last[op] != none ? task.last[op] : traits[op].useful_until;
    if (task.last[op] == none && scope.lifetime != none) {
      last = std::min({last, op + scope.lifetime, task.size() - 1});
    }
    if (traits[op].absent || (traits[op].read_only && !required)) continue;
    if (last < std::max(op, scope.from)) continue;
    ops[op] = {.last = last, .required = required};
    lasts[op] = last;
    if (last == none) unfinished.push_back(op);
  }
  returns = sorted_by_key(lasts, task.size());

  std::vector<Index> retired;  // Operations whose slots are free.
  std::size_t returned = 0;
  for (Index op = 0; op < task.size(); ++op) {
    if (lasts[op] == none) continue;
    while (lasts[returns[returned]] < op) retired.push_back(returns[returned++]);
    if (retired.empty()) {
      ops[op].slot = slots++;
    } else {
      ops[op].previous = retired.back();
      ops[op].slot = ops[retired.back()].slot;
      retired.pop_back();
    }
  }

  goal = static_cast<Index>(returns.size());
  while (goal > 0 &&
         !(ops[returns[goal - 1]].required && lasts[returns[goal - 1]] <= scope.until)) {
    --goal;
  }
}

}  // namespace seriatim::checking
