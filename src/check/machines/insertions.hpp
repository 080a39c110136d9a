#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "check/collection.hpp"

namespace seriatim::checking {

// A collection's insertions, indexed for the search. One that is not required is open-ended: it is
// never forced in.
class Insertions {
 public:
  Insertions(const Collection& collection, const Task& task);

  Index last(Index op) const { return last_[op]; }
  std::span<const Index> by_return() const { return by_return_; }
  // Those whose last point is in [from, to), by return.
  std::span<const Index> returning(Index from, Index to) const {
    return std::span(by_return_)
        .subspan(returned_before_[from], returned_before_[to] - returned_before_[from]);
  }
  // Whether the value is inserted more often than it is required to be removed.
  bool has_surplus(Index value) const { return surplus_[value] > 0; }

  // The value's open-ended insertion with this place in the order of calls, or `none`.
  Index open_ended(Index value, Index ordinal) const {
    const Index at = starts_[2 * value + 1] + ordinal;
    return at < starts_[2 * value + 2] ? grouped_[at] : none;
  }

  // Visits the value's other insertions that last until `point` and are called by `latest_call`.
  template <class Visit>
  void for_each_overlapping(Index value, Index point, Index latest_call, Visit visit) const {
    const auto begin = grouped_.begin() + starts_[2 * value];
    auto at = std::upper_bound(begin, grouped_.begin() + starts_[2 * value + 1], latest_call);
    while (at != begin && reach_[*--at] >= point) {
      if (last_[*at] >= point) visit(*at);
    }
  }

 private:
  std::vector<Index> last_;  // By operation; `none` if it is open-ended or no insertion.
  std::vector<Index> by_return_;
  std::vector<Index> returned_before_;
  std::vector<int> surplus_;
  std::vector<Index> grouped_;  // By value, then the open-ended after the others, then by call.
  std::vector<Index> starts_;
  std::vector<Index> reach_;  // By operation: the latest `last_` in its group up to it.
};

// Which removal takes which insertion, in the order of the removals.
class Matching {
 public:
  Matching(const Collection& collection, const Task& task, const Insertions& insertions);

  void add(Index insertion, Index removal);
  // Of the value's insertions, the one that returns first.
  Index first_unmatched(Index value);
  std::vector<Index> order();

 private:
  const Collection& collection_;
  const Task& task_;
  std::vector<Stay> stays_;
  std::vector<bool> is_matched_;
  std::vector<Index> first_;  // By value, and then `next_` by operation: lists in order of return.
  std::vector<Index> next_;
};

}  // namespace seriatim::checking
