#include "check/machines/insertions.hpp"

#include <numeric>

namespace seriatim::checking {

using Action = Collection::Action;

Insertions::Insertions(const Collection& collection, const Task& task)
    : last_(task.size(), none),
      returned_before_(task.size() + 1),
      surplus_(collection.values),
      starts_(2 * std::size_t{collection.values} + 1),
      reach_(task.size()) {
  std::vector<Index> groups(task.size(), none);
  std::vector<Index> reach(collection.values);
  for (Index op = 0; op < task.size(); ++op) {
    const auto [action, value] = collection.accesses[op];
    if (action == Action::remove) surplus_[value] -= task.required[op];
    if (action != Action::insert) continue;
    ++surplus_[value];
    groups[op] = 2 * value + !task.required[op];
    ++starts_[groups[op] + 1];
    if (!task.required[op]) continue;
    last_[op] = task.last[op];
    ++returned_before_[last_[op] + 1];
    reach_[op] = reach[value] = std::max(reach[value], last_[op]);
  }
  by_return_ = sorted_by_key(last_, task.size());
  grouped_ = sorted_by_key(groups, 2 * collection.values);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::partial_sum(returned_before_.begin(), returned_before_.end(), returned_before_.begin());
}

Matching::Matching(const Collection& collection, const Task& task, const Insertions& insertions)
    : collection_(collection),
      task_(task),
      is_matched_(task.size()),
      first_(collection.values, none),
      next_(task.size(), none) {
  const std::span<const Index> by_return = insertions.by_return();
  for (auto op = by_return.rbegin(); op != by_return.rend(); ++op) {
    next_[*op] = std::exchange(first_[collection.accesses[*op].value], *op);
  }
}

void Matching::add(Index insertion, Index removal) {
  const Index never_point = task_.size();
  const auto last_of = [&](Index op) {
    return op != none && task_.required[op] ? task_.last[op] : never_point;
  };
  is_matched_[insertion] = true;
  stays_.push_back({insertion, last_of(insertion), removal,
                    std::min(std::max(removal, insertion), never_point), last_of(removal)});
}

Index Matching::first_unmatched(Index value) {
  while (is_matched_[first_[value]]) first_[value] = next_[first_[value]];
  return first_[value];
}

std::vector<Index> Matching::order() {
  std::vector<Index> empties;
  for (Index op = 0; op < task_.size(); ++op) {
    if (!task_.required[op]) continue;
    if (collection_.accesses[op].action == Action::find_empty) empties.push_back(op);
    if (collection_.accesses[op].action == Action::insert && !is_matched_[op]) add(op, none);
  }
  // Of equal values, the one that leaves first counts as the smaller.
  std::ranges::stable_sort(stays_, {}, [&](const Stay& stay) {
    return collection_.discipline == Discipline::smallest ? collection_.accesses[stay.in].value
                                                          : stay.in;
  });
  return order_stays(collection_.discipline, task_, stays_, empties).order;
}

}  // namespace seriatim::checking
