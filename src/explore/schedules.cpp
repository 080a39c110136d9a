// The ways to search that do not visit each graph once.
//
// - Interleavings, with a bound on preemptions as in CHESS (Musuvathi and Qadeer, PLDI 2007). A
//   stale read, an early write or a spurious failure costs as much as a preemption.
// - Samples, by PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010): the thread of
//   the highest priority runs, and a few random steps demote it. Reads are sometimes stale.
#include <algorithm>
#include <utility>

#include "explore/search.hpp"

namespace seriatim::exploration {

// Here a step's stamp counts the preemptions up to it.
void Search::extend_interleaving(ThreadId thread, bool chosen) {
  const Path& path = frontier_.path();
  const ThreadId current = graph_[graph_.size()].thread;
  const bool current_can_run = can_run(current);
  const std::uint64_t spent_before = path.empty() ? 0 : path.back().stamp;
  const auto is_affordable = [&](std::uint64_t cost) {
    return !preemptions_ || cost <= *preemptions_;
  };

  const std::size_t depth = frontier_.depth();
  if (!chosen && is_affordable(spent_before + current_can_run)) {
    for (ThreadSet rest = program_.live & ~only(thread); rest != 0; rest = without_first(rest)) {
      if (program_.failed) return;
      if (can_run(first_of(rest))) branch({.thread = first_of(rest), .flags = Step::open});
    }
  }
  if (program_.failed) return;
  const Pending pending = execution_.pending(thread);
  if (program_.failed) return;
  Step usual = new_step(pending);
  usual.stamp = spent_before + (thread != current && current_can_run);
  bool first = true;
  execution_.each_way(pending, [&](unsigned slot, unsigned variant, bool claimed) {
    if (claimed) return;
    Step step = usual;
    step.slot = slot;
    step.variant = variant;
    if (std::exchange(first, false)) {
      usual = step;
      return;
    }
    const Role role = pending.operation.role;
    step.stamp += role != Role::user_choice && role != Role::notify;
    if (is_affordable(step.stamp)) branch(step);
  });
  if (frontier_.depth() > depth) usual.flags = Step::branches;
  take(usual, pending);
}

Ending Search::sample(std::uint64_t seed) {
  constexpr unsigned most_changes = 4;
  const auto run = [&] { return replay({}); };
  if (typical_length_ == 0) {
    run();
    typical_length_ = graph_.size() + 1;
  }
  std::minstd_rand seeds(seed * 0x9e3779b97f4a7c15 >> 33);
  for (std::uint64_t& priority : priorities_) priority = seeds() + most_events;
  priority_changes_.resize(seeds() % (most_changes + 1));
  for (unsigned& position : priority_changes_) position = seeds() % typical_length_;
  constexpr unsigned one_read_in[] = {0, 2, 4, 16};
  staleness_ = one_read_in[seeds() % std::size(one_read_in)];
  random_.seed(seeds());
  return run();
}

ThreadId Search::pick_by_priority() {
  const Event& last = graph_[graph_.size()];
  // A thread that has long changed nothing is probably waiting for one of lower priority.
  constexpr unsigned patience = 64;
  if (last.idle_steps % patience == patience - 1 ||
      std::ranges::find(priority_changes_, graph_.size()) != priority_changes_.end()) {
    priorities_[last.thread] = most_events - graph_.size();
  }
  ThreadId best = nobody;
  for (ThreadSet rest = program_.live; rest != 0 && !program_.failed; rest = without_first(rest)) {
    const ThreadId thread = first_of(rest);
    if ((best == nobody || priorities_[thread] > priorities_[best]) && can_run(thread))
      best = thread;
  }
  return best;
}

void Search::extend_at_random(ThreadId thread) {
  const Pending pending = execution_.pending(thread);
  if (program_.failed) return;
  const Role role = pending.operation.role;
  const bool any_way = role == Role::user_choice || role == Role::timeout_choice ||
                       role == Role::delay_choice || role == Role::notify ||
                       (staleness_ != 0 && random_() % staleness_ == 0);
  Step step = new_step(pending);
  unsigned ways = 0;
  execution_.each_way(pending, [&](unsigned slot, unsigned variant, bool claimed) {
    if (claimed || (++ways > 1 && !(any_way && random_() % ways == 0))) return;
    step.slot = slot;
    step.variant = variant;
  });
  take(step, pending);
}

}  // namespace seriatim::exploration
