#pragma once

#include <vector>

#include "check/machines/persistent.hpp"
#include "check/meter.hpp"

namespace seriatim::checking {

// Sets of stacks, as tries that branch from the top and share all equal parts. So doubts at
// different depths add to a set's size, though they multiply its members. Zero is the empty set.
class StackSets {
 public:
  // Thrown when two sets differ too far down to be united.
  struct TooDeep {};

  explicit StackSets(Meter& meter) : meter_(meter) {}

  Index only_the_empty_stack() { return branch(bottom, 0, 0); }
  bool has_the_empty_stack(Index set) const { return set != 0 && first(set).label == bottom; }
  Index pushed(Index set, Index value) { return set == 0 ? 0 : branch(value + lowest, set, 0); }

  // What lies under the value, in the stacks that have it on top.
  Index popped(Index set, Index value) const {
    while (set != 0 && first(set).label < value + lowest) set = first(set).others;
    return set != 0 && first(set).label == value + lowest ? first(set).below : 0;
  }

  // The values on top.
  std::vector<Index> tops(Index set) const {
    std::vector<Index> values;
    for (; set != 0; set = first(set).others) {
      if (first(set).label != bottom) values.push_back(first(set).label - lowest);
    }
    return values;
  }

  Index united(Index a, Index b, int depth = 0) {
    constexpr int deepest = 10'000;
    if (a == b || a == 0 || b == 0) return a | b;
    if (depth > deepest) throw TooDeep{};
    meter_.spend(2);
    const Index question = asked_.name(std::min(a, b), std::max(a, b));
    if (question < answers_.size() && answers_[question] != 0) return answers_[question];
    if (first(a).label > first(b).label) std::swap(a, b);
    const Branch low = first(a);
    const Branch high = first(b);
    const bool same = low.label == high.label;
    const Index below = united(low.below, same ? high.below : 0, depth + 1);
    const Index answer =
        branch(low.label, below, united(low.others, same ? high.others : b, depth + 1));
    answers_.resize(std::max<std::size_t>(answers_.size(), question + 1));
    return answers_[question] = answer;
  }

 private:
  static constexpr Index bottom = 1;
  static constexpr Index lowest = 2;  // The label of value zero.

  // A set is a list of these, by rising label.
  struct Branch {
    Index label, below, others;
    bool operator==(const Branch&) const = default;
  };

  const Branch& first(Index set) const { return branches_[set - 1]; }

  Index branch(Index label, Index below, Index others) {
    const Branch made{label, below, others};
    const Index number = numbering_.number(detail::mix(label, std::uint64_t{below} << 32 | others),
                                           [&](Index known) { return branches_[known] == made; });
    if (number == branches_.size()) branches_.push_back(made);
    return number + 1;
  }

  Meter& meter_;
  detail::Numbering numbering_;
  std::vector<Branch> branches_;
  Pairs asked_;
  std::vector<Index> answers_;
};

}  // namespace seriatim::checking
