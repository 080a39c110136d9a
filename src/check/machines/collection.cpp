// Concurrent insertions can go in any order, and the order stays hidden until the elements come
// out. Choosing it early is what makes a plain search hopeless on collections. Here only the
// removals are searched. Each is matched with an insertion, at the earliest point that it can be,
// and all other insertions are put off until their returns. An unfinished removal is spent only on
// an element that is in the way.
#include "check/collection.hpp"

#include <algorithm>

#include "check/machines/insertions.hpp"
#include "check/machines/persistent.hpp"

namespace seriatim::checking {
namespace {

using Action = Collection::Action;

class CollectionMachine final : public Machine {
 public:
  CollectionMachine(const Collection& collection, Task task)
      : collection_(collection),
        task_(std::move(task)),
        insertions_(collection, task_),
        maps_(collection.values) {
    for (Index op = collection.preloaded; op < task_.size(); ++op) {
      const Action action = collection.accesses[op].action;
      if (action == Action::remove_unknown) unfinished_.push_back(op);
      traits.push_back({.absent = action == Action::insert || action == Action::remove_unknown ||
                                  (action == Action::find_empty && !task_.required[op])});
    }
    completes = true;
    has_last_resort = !unfinished_.empty();
  }

  void step(State state, Index op, const View& view, std::vector<State>& next) override {
    now_ = view.now + collection_.preloaded;
    may_spend_ = view.last_resort;
    next_ = &next;
    remove(unpack(state), op + collection_.preloaded);
  }

  std::vector<Index> complete(std::span<const Move> moves) override;

 private:
  struct Contents {
    Index point = 0;  // Of the latest removal. What returned before it is inside.
    // A queue: the first unmatched insertion, by return. A stack: the list of (insertion, latest
    // point for it), top first. Otherwise: a map from values to counts.
    Index store = 0;
    Index early = 0;  // The sorted list of matched insertions that `store` has not reached.
    Index drawn = 0;  // A map from values to how many of their open-ended insertions are matched.
    Index spent = 0;  // How many unfinished removals are used.
  };

  State pack(const Contents& c) {
    return State{c.point} << 32 |
           pairs_.name(pairs_.name(c.store, c.early), pairs_.name(c.drawn, c.spent));
  }
  Contents unpack(State state) const {
    const auto [held, counts] = pairs_[static_cast<Index>(state)];
    return {static_cast<Index>(state >> 32), pairs_[held].first, pairs_[held].second,
            pairs_[counts].first, pairs_[counts].second};
  }

  // Lists hold each item plus one, as zero is the empty list.
  bool has(Index list, Index item) const {
    while (list != 0 && pairs_[list].first <= item) list = pairs_[list].second;
    return list != 0 && pairs_[list].first == item + 1;
  }
  Index toggled(Index list, Index item) {
    const auto [head, tail] = pairs_[list];
    if (head == item + 1) return tail;
    if (list == 0 || head > item) return pairs_.name(item + 1, list);
    return pairs_.name(head, toggled(tail, item));
  }

  Index value_of(Index op) const { return collection_.accesses[op].value; }
  Index counted(Index map, Index value, int change) {
    return maps_.with(map, value, maps_.get(map, value) + static_cast<Index>(change));
  }

  // `taken_` has what the unfinished removals took; `match` is what the removal itself takes.
  void emit(const Contents& contents, Index match) {
    if (may_spend_ && !wanted_ && taken_.empty()) return;  // It was offered the first time round.
    const State state = pack(contents);
    if (!wanted_) return next_->push_back(state);
    if (state != *wanted_ || found_) return;
    found_ = taken_;
    found_->push_back(match);
  }

  void remove(Contents contents, Index op) {
    taken_.clear();
    const Index value = value_of(op);
    if (collection_.discipline == Discipline::oldest) {
      contents.point = std::max(contents.point, op);
      return remove_oldest(contents, value);
    }
    advance(contents, op);
    if (value == none) return drain(contents);
    if (collection_.discipline == Discipline::newest) {
      pop(contents, value);
    } else if (Contents cleared = contents; maps_.get(contents.store, value) > 0) {
      if (!clear_below(cleared, value)) return;
      cleared.store = counted(cleared.store, value, -1);
      return emit(cleared, value | by_value);
    }
    // Otherwise it takes an insertion that is still under way, there and then.
    for (const Index insertion : candidates(contents, value, contents.point, now_)) {
      taken_.clear();
      Contents after = contents;
      match(after, insertion);
      advance(after, insertion);
      if (collection_.discipline == Discipline::newest || clear_below(after, value))
        emit(after, insertion);
    }
  }

  bool is_matched(const Contents& contents, Index insertion) const {
    if (has(contents.early, insertion)) return true;
    if (collection_.discipline != Discipline::oldest) return false;
    // The head of a queue can lie among insertions with the same last point.
    const Index head = insertions_.by_return()[contents.store];
    return insertions_.last(insertion) == insertions_.last(head) && insertion < head;
  }

  // The unmatched insertions of the value that are called by `latest_call` and last until `point`,
  // but for those that another beats at both ends. Calls up to `point` count as equal.
  std::vector<Index> candidates(const Contents& contents, Index value, Index point,
                                Index latest_call) const {
    std::vector<Index> open;
    insertions_.for_each_overlapping(value, point, latest_call, [&](Index op) {
      if (!is_matched(contents, op)) open.push_back(op);
    });
    const Index open_ended = insertions_.open_ended(value, maps_.get(contents.drawn, value));
    if (open_ended <= latest_call) open.push_back(open_ended);
    std::ranges::sort(open, {}, [&](Index op) {
      return std::tuple(std::max(op, point), insertions_.last(op), op);
    });
    std::size_t kept = 0;
    for (const Index op : open) {
      const auto beats = [&](Index other) {
        // In a stack, the one that is left over can hide the deeper, the earlier it was called.
        const bool leaves_less = collection_.discipline == Discipline::newest && other < op &&
                                 insertions_.last(op) != none;
        return insertions_.last(other) <= insertions_.last(op) && !leaves_less;
      };
      if (std::ranges::none_of(std::span(open).first(kept), beats)) open[kept++] = op;
    }
    open.resize(kept);
    return open;
  }

  void match(Contents& contents, Index insertion) {
    if (insertions_.last(insertion) == none) {
      contents.drawn = counted(contents.drawn, value_of(insertion), 1);
    } else {
      contents.early = toggled(contents.early, insertion);
    }
  }

  void advance(Contents& contents, Index point) {
    if (point <= contents.point) return;
    for (const Index op : insertions_.returning(contents.point, point)) {
      if (has(contents.early, op)) {
        contents.early = toggled(contents.early, op);
      } else if (collection_.discipline == Discipline::newest) {
        contents.store = push(contents.store, op, insertions_.last(op));
      } else {
        contents.store = counted(contents.store, value_of(op), 1);
      }
    }
    contents.point = point;
  }

  // The call of the unfinished removal that would take an element of this value; `none` if none
  // can.
  Index next_unfinished(Index spent, Index value) const {
    const bool can = may_spend_ && spent < unfinished_.size() && unfinished_[spent] <= now_ &&
                     insertions_.has_surplus(value);
    return can ? unfinished_[spent] : none;
  }

  // Has unfinished removals take whatever a priority queue would give out before this value.
  bool clear_below(Contents& contents, Index value) {
    if (collection_.discipline == Discipline::any && value != none) return true;
    while (contents.store != 0) {
      const Index least = maps_.first_key(contents.store);
      if (least >= value) break;
      const Index removal = next_unfinished(contents.spent, least);
      if (removal == none) return false;
      if (removal > contents.point) {
        advance(contents, removal);
        continue;
      }
      contents.store = counted(contents.store, least, -1);
      ++contents.spent;
      taken_.push_back(least | by_value);
    }
    return true;
  }

  void drain(Contents contents) {
    while (collection_.discipline == Discipline::newest && contents.store != 0) {
      const Index top = pairs_[pairs_[contents.store].first].first - 1;
      const Index removal = next_unfinished(contents.spent++, value_of(top));
      if (removal == none) return;
      contents.store = pairs_[contents.store].second;
      taken_.push_back(top);
      advance(contents, removal);
    }
    if (clear_below(contents, none)) emit(contents, none);
  }

  void remove_oldest(Contents contents, Index value) {
    const std::span<const Index> queue = insertions_.by_return();
    const auto skip_matched = [&](Contents& c) {
      for (; c.store < queue.size() && has(c.early, queue[c.store]); ++c.store) {
        c.early = toggled(c.early, queue[c.store]);
      }
    };
    for (Index offered = none;;) {
      const Index horizon =
          contents.store < queue.size() ? insertions_.last(queue[contents.store]) : none;
      if (value == none && horizon >= contents.point) return emit(contents, none);
      if (value != none) {
        const std::vector<Index> open =
            candidates(contents, value, horizon, std::min(now_, horizon));
        if (!open.empty() && open[0] != offered) {
          Contents after = contents;
          match(after, offered = open[0]);
          after.point = std::max(after.point, offered);
          skip_matched(after);
          emit(after, offered);
        }
      }
      if (horizon >= now_) return;
      const Index removal = next_unfinished(contents.spent++, value_of(queue[contents.store]));
      if (removal == none) return;
      contents.point = std::max(contents.point, removal);
      taken_.push_back(queue[contents.store++]);
      skip_matched(contents);
    }
  }

  Index push(Index stack, Index op, Index deadline) {
    return pairs_.name(pairs_.name(op + 1, deadline), stack);
  }

  // To pop an element from under others, each of those must have been pushed before it after all,
  // which brings their deadline forward to its own; or else an unfinished removal must take them.
  void pop(Contents contents, Index value) {
    std::vector<Index> above;
    for (Index rest = contents.store; rest != 0; rest = pairs_[rest].second) {
      const auto [name, deadline] = pairs_[pairs_[rest].first];
      taken_.clear();
      Index spent = contents.spent;
      Index point = contents.point;
      for (const Index op : above) {
        if (op <= deadline) continue;
        point = std::max(point, next_unfinished(spent++, value_of(op)));
        taken_.push_back(op);
      }
      if (point == none) return;
      if (value_of(name - 1) == value && point > contents.point) {
        // Waiting for that removal lets more elements arrive, so look again from there.
        advance(contents, point);
        return pop(contents, value);
      }
      if (value_of(name - 1) == value) {
        Contents after = contents;
        after.spent = spent;
        after.store = pairs_[rest].second;
        for (auto op = above.rbegin(); op != above.rend(); ++op) {
          if (*op <= deadline) after.store = push(after.store, *op, deadline);
        }
        emit(after, name - 1);
      }
      above.push_back(name - 1);
    }
  }

  // Marks an element that is known by its value alone.
  static constexpr Index by_value = Index{1} << 31;

  const Collection& collection_;
  Task task_;
  Insertions insertions_;
  std::vector<Index> unfinished_;
  Pairs pairs_;
  Maps maps_;

  Index now_ = 0;
  bool may_spend_ = false;
  std::vector<State>* next_ = nullptr;
  std::vector<Index> taken_;
  // While an order is being completed: the state to reach, and what was taken on the way.
  std::optional<State> wanted_;
  std::optional<std::vector<Index>> found_;
};

// The moves fix which insertion each removal takes, and then a monitor can find the order.
std::vector<Index> CollectionMachine::complete(std::span<const Move> moves) {
  Matching matching(collection_, task_, insertions_);
  State state = initial;
  may_spend_ = true;
  for (const Move& move : moves) {
    const Index op = move.op + collection_.preloaded;
    wanted_ = move.state;
    found_.reset();
    now_ = static_cast<Index>(move.state >> 32);
    const Contents before = unpack(std::exchange(state, move.state));
    remove(before, op);
    for (std::size_t i = 0; found_ && i < found_->size(); ++i) {
      const Index taken = (*found_)[i];
      const Index removal = i + 1 < found_->size() ? unfinished_[before.spent + i] : op;
      if (taken == none) continue;
      matching.add(taken & by_value ? matching.first_unmatched(taken & ~by_value) : taken, removal);
    }
  }
  wanted_.reset();
  std::vector<Index> order = matching.order();
  collection_.without_preload(order);
  return order;
}

}  // namespace

std::unique_ptr<Machine> collection_machine(const Collection& collection, Task task) {
  return std::make_unique<CollectionMachine>(collection, std::move(task));
}

}  // namespace seriatim::checking
