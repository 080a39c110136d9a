// With repeated values, a wrong guess about a stack may be buried for most of the history, and a
// backtracking search then retries all that happened above it. This sweep guesses nothing. For each
// subset of the open operations it keeps the set of all the stacks that taking just those can
// leave, so its cost is linear in the length of the history and exponential only in the
// concurrency.
//
// An unfinished operation would stay open for ever, so it gets a lifetime, which grows on failure.
#include <unordered_map>

#include "check/collection.hpp"
#include "check/machines/stack_sets.hpp"

namespace seriatim::checking {
namespace {

using Action = Collection::Action;

constexpr std::size_t most_open = 17;
constexpr Index shortest_lifetime = 8;

// The subset with a bit put in at `place`.
std::size_t widened(std::size_t subset, std::size_t place, bool bit) {
  const std::size_t low = subset & ((std::size_t{1} << place) - 1);
  return (subset - low) << 1 | std::size_t{bit} << place | low;
}

class StackSweep final : public Solver {
 public:
  StackSweep(const Collection& collection, const Task& task, Meter& meter)
      : collection_(collection), task_(task), meter_(meter) {}

  Decision run(std::uint64_t steps) override {
    try {
      for (const std::uint64_t end = meter_.spent() + steps; !gave_up_ && meter_.spent() < end;) {
        if (layers_.empty()) start();
        if (layers_.size() > task_.size()) return {Verdict::holds, trace_back()};
        const Index stuck = sweep_one();
        if (stuck == none) continue;
        if (!cut_short_) return {.verdict = Verdict::violated, .stuck = stuck};
        lifetime_ *= 2;
        layers_.clear();
      }
    } catch (const StackSets::TooDeep&) {
      gave_up_ = true;
    }
    if (gave_up_) {
      layers_ = {};
      sets_.reset();
    }
    return {};
  }

 private:
  // Just after a call. Bit i of a subset says whether open[i] has been taken.
  struct Layer {
    std::vector<Index> open;
    std::vector<Index> stacks;  // By subset.
  };

  const Collection::Access& access(Index op) const {
    return collection_.accesses[collection_.preloaded + op];
  }
  Index last(Index op) const {
    return task_.last[op] != none ? task_.last[op] : std::min(op + lifetime_, task_.size() - 1);
  }

  void start() {
    Index stack = sets_.emplace(meter_).only_the_empty_stack();
    for (Index i = 0; i < collection_.preloaded; ++i)
      stack = sets_->pushed(stack, collection_.accesses[i].value);
    layers_.push_back({{}, {stack}});
    present_ = layers_.back();
    cut_short_ = false;
  }

  Index after(Index stacks, Index op) {
    const auto [action, value] = access(op);
    if (action == Action::insert) return sets_->pushed(stacks, value);
    if (action == Action::remove) return sets_->popped(stacks, value);
    if (action == Action::find_empty)
      return sets_->has_the_empty_stack(stacks) ? sets_->only_the_empty_stack() : 0;
    Index all = 0;
    for (const Index top : sets_->tops(stacks))
      all = sets_->united(all, sets_->popped(stacks, top));
    return all;
  }

  // Takes in the next call and the returns after it. Gives the return that no stack survives, if
  // any.
  Index sweep_one() {
    const auto op = static_cast<Index>(layers_.size() - 1);
    auto& [open, stacks] = present_;
    open.push_back(op);
    gave_up_ = open.size() > most_open;
    if (gave_up_) return none;
    const std::size_t old = stacks.size();
    for (std::size_t subset = old; subset < 2 * old; ++subset) {
      meter_.spend();
      Index all = 0;
      for_each_bit({&subset, 1}, [&](Index i) {
        all = sets_->united(all,
                            after(present_.stacks[subset ^ std::size_t{1} << i], present_.open[i]));
      });
      stacks.push_back(all);
    }
    layers_.push_back(present_);

    for (std::size_t i = open.size(); i-- > 0;) {
      const Index ending = open[i];
      if (last(ending) > op) continue;
      cut_short_ |= task_.last[ending] == none && op + 1 < task_.size();
      for (std::size_t subset = 0; subset < stacks.size() / 2; ++subset) {
        const Index without = task_.required[ending] ? 0 : stacks[widened(subset, i, false)];
        stacks[subset] = sets_->united(without, stacks[widened(subset, i, true)]);
      }
      stacks.resize(stacks.size() / 2);
      open.erase(open.begin() + static_cast<std::ptrdiff_t>(i));
      if (std::ranges::all_of(stacks, [](Index set) { return set == 0; })) return ending;
    }
    return none;
  }

  // One stack is a list of (value plus one, the rest) in `lists_`.
  bool contains(Index set, Index stack) {
    std::vector<Word> path;
    std::optional<bool> answer;
    while (!answer) {
      const Word question = Word{set} << 32 | stack;
      if (set == 0 || stack == 0) {
        answer = sets_->has_the_empty_stack(set);
      } else if (const auto known = memberships_.find(question); known != memberships_.end()) {
        answer = known->second;
      } else {
        meter_.spend();
        path.push_back(question);
        set = sets_->popped(set, lists_[stack].first - 1);
        stack = lists_[stack].second;
      }
    }
    for (const Word question : path) memberships_.emplace(question, *answer);
    return *answer;
  }

  // A member of `earlier` that the operation turns into `stack`, or `none`.
  Index undo(Index op, Index stack, Index earlier) {
    const auto [action, value] = access(op);
    std::vector<Index> guesses;
    if (action == Action::insert && lists_[stack].first == value + 1)
      guesses = {lists_[stack].second};
    if (action == Action::find_empty && stack == 0) guesses = {0};
    if (action == Action::remove) guesses = {lists_.name(value + 1, stack)};
    if (action == Action::remove_unknown) {
      for (const Index top : sets_->tops(earlier)) guesses.push_back(lists_.name(top + 1, stack));
    }
    const auto found =
        std::ranges::find_if(guesses, [&](Index guess) { return contains(earlier, guess); });
    return found == guesses.end() ? none : *found;
  }

  Index any_member(Index set) {
    std::vector<Index> downwards;
    for (; !sets_->has_the_empty_stack(set); set = sets_->popped(set, downwards.back())) {
      downwards.push_back(sets_->tops(set)[0]);
    }
    Index stack = 0;
    for (; !downwards.empty(); downwards.pop_back())
      stack = lists_.name(downwards.back() + 1, stack);
    return stack;
  }

  // Widens `subset` to the operations that were open before the returns of point `op`.
  std::size_t before_returns(Index op, std::size_t subset, Index stack, std::size_t i = 0) {
    const auto& [open, stacks] = layers_[op + 1];
    if (i == open.size()) return contains(stacks[subset], stack) ? subset : none;
    if (last(open[i]) > op) return before_returns(op, subset, stack, i + 1);
    const std::size_t found = task_.required[open[i]]
                                  ? none
                                  : before_returns(op, widened(subset, i, false), stack, i + 1);
    return found != none ? found : before_returns(op, widened(subset, i, true), stack, i + 1);
  }

  std::vector<Index> trace_back() {
    std::vector<Index> order;
    Index stack = any_member(present_.stacks[0]);
    std::size_t subset = 0;
    for (Index op = task_.size(); op-- > 0;) {
      const auto& [open, stacks] = layers_[op + 1];
      subset = before_returns(op, subset, stack);
      for (std::size_t i = 0; subset >= stacks.size() / 2; i = (i + 1) % open.size()) {
        const std::size_t bit = std::size_t{1} << i;
        const Index earlier = subset & bit ? undo(open[i], stack, stacks[subset ^ bit]) : none;
        if (earlier == none) continue;
        order.push_back(open[i]);
        stack = earlier;
        subset ^= bit;
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  const Collection& collection_;
  const Task& task_;
  Meter& meter_;
  std::optional<StackSets> sets_;
  std::vector<Layer> layers_;  // The start, and then one for each call so far.
  Layer present_;
  Index lifetime_ = shortest_lifetime;
  bool cut_short_ = false;  // Whether a lifetime has ended, so that a failure proves nothing.
  bool gave_up_ = false;
  Pairs lists_;
  std::unordered_map<Word, bool> memberships_;
};

}  // namespace

std::unique_ptr<Solver> stack_sweep(const Collection& collection, const Task& task, Meter& meter) {
  return std::make_unique<StackSweep>(collection, task, meter);
}

}  // namespace seriatim::checking
