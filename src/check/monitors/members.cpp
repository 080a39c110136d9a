#include "check/members.hpp"

#include <algorithm>

namespace seriatim::checking {

Decision find_wrong_member(const Members& members, const Task& task) {
  std::vector<Index> first_added(members.elements, none);
  std::vector<Index> first_removed(members.elements, none);
  for (Index op = task.size(); op-- > 0;) {
    const Members::Access& access = members.accesses[op];
    if (access.presence.leaves != none) {
      (access.presence.leaves == 1 ? first_added : first_removed)[access.element] = op;
    }
  }

  // The elements that are in the set for good, each with an operation that has shown it.
  std::vector<std::pair<Index, Index>> permanent;
  std::vector<bool> is_permanent(members.elements);
  const auto note_present = [&](Index element, Index witness) {
    if (first_removed[element] != none || is_permanent[element]) return;
    is_permanent[element] = true;
    permanent.emplace_back(element, witness);
  };
  for (const Index element : members.start) {
    first_added[element] = 0;
    note_present(element, none);
  }

  const std::vector<Index> returns = by_return(task);
  auto returned = returns.begin();
  for (Index op = 0; op < task.size(); ++op) {
    for (; returned != returns.end() && task.last[*returned] < op; ++returned) {
      if (!task.required[*returned]) continue;
      const Members::Access& access = members.accesses[*returned];
      if (access.presence.shows() == 1) note_present(access.element, *returned);
      for (const Index element : access.seen) note_present(element, *returned);
    }
    const Members::Access& read = members.accesses[op];
    if (!task.required[op] || read.element != none) continue;
    for (const Index element : read.seen) {
      if (first_added[element] > task.last[op]) return violated_by({op});
    }
    for (const auto& [element, witness] : permanent) {
      if (!std::ranges::binary_search(read.seen, element)) return violated_by({witness, op});
    }
  }
  return {};
}

}  // namespace seriatim::checking
