// With distinct values each removal names its insertion. That leaves the removals that never
// returned: they may have taken the elements that were never seen again.
#include "check/collection.hpp"

#include <algorithm>

#include "check/monitors/stays.hpp"

namespace seriatim::checking {
namespace {

using Action = Collection::Action;

// Refutes, even with repeated values, a removal for which too few insertions had been called.
Decision find_surplus_removal(const Collection& collection, const Task& task) {
  std::vector<Index> available(collection.values);
  Index called = 0;
  for (const Index op : by_return(task)) {
    for (; called <= task.last[op]; ++called) {
      const auto [action, value] = collection.accesses[called];
      if (action == Action::insert) ++available[value];
    }
    const auto [action, value] = collection.accesses[op];
    if (action != Action::remove || !task.required[op] || available[value]-- > 0) continue;
    std::vector<Index> core;
    for (Index other = 0; other < called; ++other) {
      const Collection::Access& access = collection.accesses[other];
      if (task.required[other] && task.last[other] <= task.last[op] &&
          access.action == Action::remove && access.value == value) {
        core.push_back(other);
      }
    }
    return violated_by(std::move(core));
  }
  return {};
}

class DistinctValues {
 public:
  DistinctValues(const Collection& collection, const Task& task)
      : collection_(collection), task_(task), never_(task.size()) {
    find_stays();
  }

  Decision decide() {
    if (!exact_ || matched_ != removals_) {
      Decision surplus = find_surplus_removal(collection_, task_);
      if (surplus.verdict == Verdict::violated) return surplus;
    }
    const Discipline discipline = collection_.discipline;
    if (unfinished_.empty() || unseen_.empty()) return trusted(order());
    std::ranges::sort(unseen_, {}, [&](Index i) { return stays_[i].in_last; });
    // In a queue, ordered or not, the element that went in first is the first to be in the way.
    if (exact_ && (discipline == Discipline::oldest || discipline == Discipline::any)) {
      share_out_unfinished();
      Decision decision = order();
      if (decision.verdict == Verdict::holds) return decision;
      const Index latest = std::ranges::max(decision.core, {}, [](Index op) { return op + 1; });
      for (const Index i : unseen_) {
        if (stays_[i].in <= latest) decision.core.push_back(stays_[i].in);
      }
      return decision;
    }
    // If it fails even when the first unfinished removal may take them all, that is conclusive.
    for (const Index i : unseen_) take_out(stays_[i], unfinished_.front());
    const bool is_stack = discipline == Discipline::newest;
    std::vector<Index> blocked_at(is_stack ? task_.size() + 1 : 0, none);
    Decision loose = is_stack ? order_stack(task_, stays_, empties_, &blocked_at) : order();
    if (loose.verdict == Verdict::violated) return loose;
    if (is_stack || discipline == Discipline::smallest) {
      const Index stuck = sort_unseen_by_urgency(
          is_stack ? blocked_in_stack(task_, std::move(blocked_at), empties_, unseen_insertions())
                   : blocked_in_heap(collection_, task_, loose.order, unseen_insertions()));
      if (stuck != none) return {.verdict = Verdict::violated, .stuck = stuck};
    }
    if (!exact_) return {};
    share_out_unfinished();
    Decision guessed = order();
    return guessed.verdict == Verdict::holds ? guessed : Decision{};
  }

 private:
  Index last_of(Index op) const { return std::min(task_.last[op], never_); }

  void take_out(Stay& stay, Index op) const {
    stay.out = op;
    stay.out_call = op == none ? never_ : std::max(op, stay.in);
    stay.out_last = op != none && task_.required[op] ? task_.last[op] : never_;
  }

  // Leaving out every operation on a value keeps a history linearizable, so refuting the distinct
  // values alone refutes the whole.
  void find_stays() {
    constexpr Index repeated = none - 1;
    std::vector<Index> insertion(collection_.values, none), removal(collection_.values, none);
    for (Index op = 0; op < task_.size(); ++op) {
      const auto [action, value] = collection_.accesses[op];
      if (action == Action::insert) {
        exact_ &= insertion[value] == none;
        insertion[value] = insertion[value] == none ? op : repeated;
      } else if (action == Action::remove) {
        if (removal[value] == none || task_.required[op]) removal[value] = op;
        removals_ += task_.required[op];
      } else if (action == Action::remove_unknown) {
        unfinished_.push_back(op);
      } else if (task_.required[op]) {
        empties_.push_back(op);
      }
    }
    make_room(stays_, collection_.values);
    const auto add = [&](Index value) {
      const Index in = insertion[value];
      const Index out = removal[value];
      const bool is_removed = out != none && task_.required[out];
      if (in >= repeated || (!task_.required[in] && !is_removed)) return;
      matched_ += is_removed && in <= task_.last[out];
      Stay& stay = stays_.emplace_back(Stay{in, last_of(in), none, never_, never_});
      if (out == none) return unseen_.push_back(static_cast<Index>(stays_.size() - 1));
      take_out(stay, is_removed || unfinished_.empty() ? out : std::min(out, unfinished_.front()));
    };
    if (collection_.discipline == Discipline::smallest) {
      for (Index value = 0; value < collection_.values; ++value) add(value);
      return;
    }
    for (Index op = 0; op < task_.size(); ++op) {
      if (collection_.accesses[op].action == Action::insert) add(collection_.accesses[op].value);
    }
  }

  std::vector<Index> unseen_insertions() const {
    std::vector<Index> insertions;
    insertions.reserve(unseen_.size());
    for (const Index i : unseen_) insertions.push_back(stays_[i].in);
    return insertions;
  }

  // Returns the first removal that has more of them in its way than can have been taken, if any.
  Index sort_unseen_by_urgency(std::span<const Index> blocked) {
    std::vector<std::pair<Index, Index>> ranking;  // The blocked removal, and the stay.
    for (std::size_t i = 0; i < unseen_.size(); ++i) ranking.emplace_back(blocked[i], unseen_[i]);
    std::ranges::stable_sort(ranking, Sooner{task_}, &std::pair<Index, Index>::first);
    for (std::size_t i = 0; i < ranking.size(); ++i) {
      const auto [removal, stay] = ranking[i];
      const Index taker = i < unfinished_.size() ? unfinished_[i] : none;
      if (taker > deadline_of(task_, removal)) return removal;
      unseen_[i] = stay;
    }
    return none;
  }

  void share_out_unfinished() {
    for (std::size_t i = 0; i < unseen_.size(); ++i) {
      take_out(stays_[unseen_[i]], i < unfinished_.size() ? unfinished_[i] : none);
    }
  }

  Decision order() const { return order_stays(collection_.discipline, task_, stays_, empties_); }

  Decision trusted(Decision decision) const {
    return exact_ || decision.verdict == Verdict::violated ? std::move(decision) : Decision{};
  }

  const Collection& collection_;
  const Task& task_;
  Index never_;
  bool exact_ = true;
  Index removals_ = 0;  // That are required and found an element.
  Index matched_ = 0;   // Those of them that have an insertion to themselves, called in time.
  std::vector<Stay> stays_;
  std::vector<Index> unseen_;      // The stays whose value no removal returned.
  std::vector<Index> unfinished_;  // Removals, by call.
  std::vector<Index> empties_;
};

}  // namespace

Task Collection::with_preload(const Task& task) const {
  Task longer{{}, std::vector<std::uint8_t>(preloaded, true)};
  make_room(longer.last, preloaded + task.size());
  for (Index op = 0; op < preloaded; ++op) longer.last.push_back(op);
  for (const Index last : task.last) longer.last.push_back(last == none ? none : last + preloaded);
  longer.required.insert(longer.required.end(), task.required.begin(), task.required.end());
  return longer;
}

void Collection::without_preload(std::vector<Index>& ops) const {
  std::erase_if(ops, [&](Index op) { return op < preloaded || op == none; });
  for (Index& op : ops) op -= preloaded;
}

Decision monitor_collection(const Collection& collection, const Task& task) {
  return DistinctValues(collection, task).decide();
}

}  // namespace seriatim::checking
