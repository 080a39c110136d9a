// Operations on different elements commute. So one is taken early only for the sake of the
// frontier, if that concerns the same element, or of a waiting read that the element is now wrong
// for.
#include "check/members.hpp"

#include <algorithm>

#include "check/machines/persistent.hpp"

namespace seriatim::checking {
namespace {

class MembersMachine final : public Machine {
 public:
  MembersMachine(const Members& members, const Task& task)
      : members_(members),
        maps_(members.elements),
        seen_(task.size()),
        is_removed_(members.elements) {
    initial = maps_.of_keys(members.start);
    for (Index op = 0; op < task.size(); ++op) {
      const Members::Access& access = members.accesses[op];
      traits.push_back({.read_only = access.presence.leaves == none});
      if (access.presence.leaves == 0) is_removed_[access.element] = true;
      if (!traits.back().read_only) {
        traits.back().kind =
            4 * access.element + 2 * access.presence.is_write() + access.presence.leaves;
      }
      if (access.element == none && task.required[op]) seen_[op] = maps_.of_keys(access.seen);
    }
  }

  void step(State state, Index op, const View& view, std::vector<State>& next) override {
    const auto& [element, presence, seen] = members_.accesses[op];
    if (element == none) {
      if (state == seen_[op] && std::ranges::adjacent_find(seen) == seen.end())
        next.push_back(state);
      return;
    }
    const auto map = static_cast<Index>(state);
    const Index present = maps_.get(map, element);
    if (presence.needs != none && presence.needs != present) return;
    if (presence.leaves == none) return next.push_back(state);

    bool helps = members_.accesses[view.frontier].element == element;
    bool dooms = false;
    for_each_bit(view.owed, [&, element = element](Index slot) {
      const Index other = view.occupant[slot];
      if (members_.accesses[other].element != none) return;
      const Index wanted = maps_.get(seen_[other], element);
      helps |= wanted != present;
      dooms |= wanted == 0 && !is_removed_[element];
    });
    if (helps && !dooms) next.push_back(maps_.with(map, element, presence.leaves));
  }

 private:
  const Members& members_;
  Maps maps_;
  std::vector<Index> seen_;  // By read.
  std::vector<bool> is_removed_;
};

}  // namespace

std::unique_ptr<Machine> members_machine(const Members& members, const Task& task) {
  return std::make_unique<MembersMachine>(members, task);
}

}  // namespace seriatim::checking
