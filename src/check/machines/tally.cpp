// Additions commute, so one is taken early only to reach a read that is waiting. And a counter that
// only grows must never pass a value that is still to be read.
#include "check/tally.hpp"

#include <algorithm>
#include <limits>

#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {
namespace {

class TallyMachine final : public Machine {
 public:
  TallyMachine(const Tally& tally, const Task& task)
      : tally_(tally), lowest_from_(task.size() + 1, std::numeric_limits<std::int64_t>::max()) {
    initial = static_cast<State>(tally.start);
    traits.resize(task.size());
    detail::Numbering kinds;
    for (Index op = task.size(); op-- > 0;) {
      const auto [is_read, amount] = tally.accesses[op];
      lowest_from_[op] = lowest_from_[op + 1];
      if (is_read && task.required[op]) lowest_from_[op] = std::min(lowest_from_[op], amount);
      traits[op].read_only = is_read || amount == 0;
      if (traits[op].read_only) continue;
      traits[op].kind = kinds.number(static_cast<std::size_t>(amount), [&](Index known) {
        return amounts_[known] == tally.accesses[op].amount;
      });
      if (traits[op].kind == amounts_.size()) amounts_.push_back(amount);
    }
  }

  void step(State state, Index op, const View& view, std::vector<State>& next) override {
    const auto [is_read, amount] = tally_.accesses[op];
    if (is_read || amount == 0) {
      if (!is_read || static_cast<State>(amount) == state) next.push_back(state);
      return;
    }
    bool a_read_waits = false;
    std::int64_t ceiling = lowest_from_[view.now + 1];
    for_each_bit(view.owed, [&](Index slot) {
      const Tally::Access& other = tally_.accesses[view.occupant[slot]];
      a_read_waits |= other.is_read;
      if (other.is_read) ceiling = std::min(ceiling, other.amount);
    });
    const State total = state + static_cast<State>(amount);
    if (tally_.only_grows && static_cast<std::int64_t>(total) > ceiling) return;
    if (a_read_waits || op == view.frontier) next.push_back(total);
  }

 private:
  const Tally& tally_;
  std::vector<std::int64_t> lowest_from_;  // Of the required reads called from each point on.
  std::vector<std::int64_t> amounts_;
};

}  // namespace

std::unique_ptr<Machine> tally_machine(const Tally& tally, const Task& task) {
  return std::make_unique<TallyMachine>(tally, task);
}

}  // namespace seriatim::checking
