#include "check/explain/collection_story.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace seriatim::checking {
namespace {

using Action = Collection::Action;

// Each sentence states only what it has checked.
class Narrator {
 public:
  Narrator(const Collection& collection, const Story& story)
      : collection_(collection),
        story_(story),
        accesses_(std::span(collection.accesses).subspan(collection.preloaded)),
        culprit_(story.culprit),
        is_stack_(collection.discipline == Discipline::newest),
        removable_before_(collection.values) {
    for (Index op = 0; op <= story.task.last[culprit_]; ++op) {
      if (accesses_[op].action != Action::remove) continue;
      Index& end = removable_before_[accesses_[op].value];
      end = std::max(end, story.task.last[op] + 1);
    }
  }

  std::string narrate() const {
    if (accesses_[culprit_].action == Action::insert) return {};
    std::vector<Index> held;  // The core's insertions of other values.
    for (const Index op : story_.core) {
      if (accesses_[op].action == Action::insert &&
          accesses_[op].value != accesses_[culprit_].value) {
        held.push_back(op);
      }
    }
    if (accesses_[culprit_].action == Action::find_empty) return not_empty(held);
    if (std::string sentence = too_few_insertions(); !sentence.empty()) return sentence;
    const std::vector<Index> sources = on(Action::insert, accesses_[culprit_].value);
    for (const Index blocker : held) {
      if (sources.size() != 1 || !is_stuck(blocker)) continue;
      if (std::string sentence = overtaken(sources[0], blocker); !sentence.empty()) return sentence;
    }
    if (held.empty()) return {};
    return fmt::format(
        "{} is out of order: however {} and the removals are placed, another element is in "
        "its way.",
        story_.name(culprit_), story_.list(held));
  }

 private:
  const char* inserted() const { return is_stack_ ? "pushed" : "enqueued"; }

  // The operations of this kind on the value that began before the culprit returned.
  std::vector<Index> on(Action action, Index value) const {
    std::vector<Index> ops;
    for (Index op = 0; op <= story_.task.last[culprit_]; ++op) {
      if (accesses_[op].action == action && accesses_[op].value == value) ops.push_back(op);
    }
    return ops;
  }

  Index first_later(Action action, Index value) const {
    for (Index op = story_.task.last[culprit_] + 1; op < accesses_.size(); ++op) {
      if (accesses_[op].action == action && accesses_[op].value == value) return op;
    }
    return none;
  }

  // Whether the element went in before the culprit began, and no removal since can have returned
  // it.
  bool is_stuck(Index insertion) const {
    return story_.precedes(insertion, culprit_) &&
           removable_before_[accesses_[insertion].value] <= insertion;
  }

  std::string still_there(Index insertion) const {
    const Index removal = first_later(Action::remove, accesses_[insertion].value);
    if (removal != none) return fmt::format("came out only later, in {}", story_.name(removal));
    if (on(Action::remove_unknown, none).empty()) return "never came out";
    return "was never seen again, with too few unfinished removals to account for it";
  }

  std::string not_empty(std::span<const Index> held) const {
    const std::string opening =
        fmt::format("{} found the {} empty", story_.name(culprit_), is_stack_ ? "stack" : "queue");
    if (held.size() == 1 && is_stuck(held[0])) {
      return fmt::format("{}, but {} finished before it began, and that element {}.", opening,
                         story_.name(held[0]), still_there(held[0]));
    }
    if (held.empty())
      return collection_.preloaded > 0 ? opening + ", but it still held what it started with." : "";
    return fmt::format("{}, but at every moment while it ran it held an element from {}.", opening,
                       story_.list(held));
  }

  std::string too_few_insertions() const {
    const Index value = accesses_[culprit_].value;
    const std::span preload = std::span(collection_.accesses).first(collection_.preloaded);
    const std::vector<Index> insertions = on(Action::insert, value);
    const std::size_t supply = insertions.size() + static_cast<std::size_t>(std::ranges::count(
                                                       preload, value, &Collection::Access::value));
    std::vector<Index> others = on(Action::remove, value);
    std::erase_if(others, [&](Index op) {
      return op == culprit_ || !std::ranges::binary_search(story_.core, op);
    });
    if (others.size() < supply) return {};
    const std::string culprit = story_.name(culprit_);
    if (supply == 0) {
      const Index later = first_later(Action::insert, value);
      if (later == none)
        return fmt::format("{} returned a value that was never {}.", culprit, inserted());
      return fmt::format("{} returned its value too early: {} began only after it returned.",
                         culprit, story_.name(later));
    }
    if (supply == 1 && insertions.size() == 1) {
      return fmt::format("{} is a duplicate: {} took the same value, which only {} put in.",
                         culprit, story_.list(others), story_.name(insertions[0]));
    }
    return fmt::format("{} is a duplicate: the value had gone in only {}, and {} took it too.",
                       culprit, report::counted(supply, "time"), story_.list(others));
  }

  std::string overtaken(Index source, Index blocker) const {
    const auto sentence = [&](std::string_view relation) {
      return fmt::format("{} is out of order: {} {}, and that element {}.", story_.name(culprit_),
                         story_.name(blocker), relation, still_there(blocker));
    };
    switch (collection_.discipline) {
      case Discipline::oldest:
        if (!story_.precedes(blocker, source)) return {};
        return sentence(fmt::format("finished before {} began", story_.name(source)));
      case Discipline::newest:
        if (!story_.precedes(source, blocker)) return {};
        return sentence(fmt::format("went on top of {} before the pop began", story_.name(source)));
      case Discipline::smallest:
        if (accesses_[blocker].value > accesses_[source].value) return {};
        return sentence("is smaller and finished before it began");
      default:
        return {};
    }
  }

  const Collection& collection_;
  const Story& story_;
  std::span<const Collection::Access> accesses_;  // Without the preload.
  Index culprit_;
  bool is_stack_;
  // By value: the point by which its removals are over, of those called before the culprit
  // returned.
  std::vector<Index> removable_before_;
};

}  // namespace

std::string narrate_collection(const Collection& collection, const Story& story) {
  return Narrator(collection, story).narrate();
}

}  // namespace seriatim::checking
