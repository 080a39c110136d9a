#include "explore/execution.hpp"

#include <algorithm>

#include "explore/loops.hpp"

namespace seriatim::exploration {

Execution::Execution(Graph& graph, Program& program, const ExploreOptions& options)
    : graph_(graph),
      program_(program),
      consistency_(graph, options.memory_model),
      loop_limit_(std::clamp(options.loop_limit, 1U, most_events)) {
  program_.save(0);
  checkpoints_.push_back({graph_.size(), graph_.location_count()});
}

void Execution::rewind(std::size_t size) {
  while (checkpoints_.back().events > size) checkpoints_.pop_back();
  graph_.truncate(checkpoints_.back().events);
  graph_.forget_locations_from(checkpoints_.back().locations);
  program_.restore(checkpoints_.size() - 1);
}

void Execution::save_if_worthwhile() {
  const unsigned steps = graph_.size() - checkpoints_.back().events;
  if (steps == 0 || !program_.worth_saving(steps)) return;
  program_.save(checkpoints_.size());
  checkpoints_.push_back({graph_.size(), graph_.location_count()});
}

bool Execution::is_enabled(ThreadId thread) {
  if (is_stopped(thread) || graph_.size() == most_events) return false;
  const Operation& operation = program_.next(thread);
  if (program_.failed || operation.kind >= Kind::finished) return false;
  if (graph_.last(thread) == 0 && graph_.has_twin(thread)) {
    const ThreadId twin = graph_.twin(thread);
    if (graph_.last(twin) == 0 && (program_.live & only(twin))) return false;
  }
  if (operation.kind == Kind::join) {
    const auto joined = static_cast<ThreadId>(operation.operand);
    program_.next(joined);  // It may finish without a step.
    return !program_.failed && !(program_.live & only(joined));
  }
  if (operation.kind == Kind::await) return graph_.arrivals(operation.address) >= operation.operand;
  if (operation.wait == Wait::never) return true;
  const LocationId location = program_.locate(thread);
  return !program_.failed && !operation.waits_on(graph_.location(location).writes.back().value);
}

unsigned Execution::choices(const Pending& pending) const {
  const Operation& operation = pending.operation;
  if (operation.role == Role::spurious_choice) {
    // One spurious wake-up in a row.
    for (Position at = pending.access.previous; at != 0; at = graph_[at].previous) {
      const Event& earlier = graph_[at];
      if (earlier.operation.role == operation.role &&
          earlier.operation.address == operation.address) {
        return earlier.slot == 0 ? 2 : 1;
      }
    }
  }
  return static_cast<unsigned>(operation.operand);
}

bool Execution::fits(Step& step, const Pending& pending) {
  const Operation& operation = pending.operation;
  if (step.kind == Step::any_kind) step.kind = operation.kind;
  if (step.has(Step::usual)) {
    step.flags &= ~Step::usual;
    step.slot = operation.accesses_memory() ? graph_.location(pending.access.location).last_slot()
                : operation.kind == Kind::spawn ? first_of(~graph_.threads())
                                                : 0;
  }
  if (step.kind != operation.kind || operation.kind >= Kind::finished) return false;
  const bool waits = operation.kind == Kind::join || operation.kind == Kind::await;
  if (waits && !is_enabled(step.thread)) return false;
  if (operation.accesses_memory() &&
      step.slot > graph_.location(pending.access.location).last_slot()) {
    return false;
  }
  if (step.checksum != 0) return step.checksum == checksum_of(operation);
  // It came from outside, so nothing about it can be trusted.
  if (operation.kind == Kind::spawn) {
    return step.slot < most_threads && !(graph_.threads() & only(step.slot));
  }
  bool offered = false;
  each_way(pending, [&](unsigned slot, unsigned variant, bool claimed) {
    offered |= slot == step.slot && variant == step.variant && !claimed;
  });
  return offered;
}

void Execution::take(const Step& step, const Pending& pending) {
  Event& event = graph_.push(step, pending.operation, pending.access.location);
  const bool idle = is_idle(event);
  if (idle && may_begin_iteration(event)) program_.take_fingerprint(step.thread, event.fingerprint);
  program_.perform(event);
  if (idle && !program_.failed && pending.operation.kind < Kind::finished) {
    detect_spin(graph_, program_, pending.operation);
  }
}

void Execution::take_footprints(const Path& path, std::vector<Footprint>& footprints) {
  footprints.resize(graph_.size());
  for (Position at = 1; at <= graph_.size(); ++at) {
    const Event& event = graph_[at];
    footprints[at - 1] = {path[at - 1], place_of(event.operation), 0, event.leapt_from != 0,
                          event.repeat_start != 0};
    if (event.previous != 0) footprints[event.previous - 1].next_place = place_of(event.operation);
    if (at == graph_.last(event.thread))
      footprints[at - 1].next_place = place_of(program_.next(event.thread));
  }
}

std::uint64_t Execution::retrace(std::span<const Footprint> footprints) {
  std::uint64_t hidden = 0;
  ThreadSet leapt = 0;  // Their states may hold times that were left behind.
  for (const Footprint& footprint : footprints.subspan(graph_.size())) {
    Step step = footprint.step;
    const Pending next = pending(step.thread);
    step.checksum = 0;
    if (program_.failed || place_of(next.operation) != footprint.place || !fits(step, next)) break;
    program_.perform(graph_.push(step, next.operation, next.access.location));
    if (program_.failed || place_of(program_.next(step.thread)) != footprint.next_place) break;
    Fingerprint state = {};
    if (footprint.repeats && !(leapt & only(step.thread)))
      program_.take_fingerprint(step.thread, state);
    const bool has_effect = program_.next(step.thread).has(trait::after_effect);
    hidden +=
        static_cast<std::uint64_t>(state.timeless) + has_effect * footprint.place * graph_.size();
    if (!footprint.time_leaps) continue;
    program_.let_time_pass(step.thread);
    leapt |= only(step.thread);
  }
  return hidden;
}

bool Execution::is_hopeless() {
  const Event& last = graph_[graph_.size()];
  if (!last.unusual || last.writes) return false;
  const Operation& next = program_.next(last.thread);
  if (next.kind == Kind::abandoned) return true;
  // Plain accesses that only this outcome makes must still meet the other threads' later ones.
  return last.spin_start != 0 && !next.has(trait::after_new_access);
}

void Execution::forget_spin() {
  const Event& first = graph_[graph_[graph_.size()].spin_start];
  program_.next(first.thread).traits |= first.operation.traits & trait::history;
  const Position size = graph_[graph_.size()].spin_start - 1;
  while (checkpoints_.back().events > size) checkpoints_.pop_back();
  graph_.truncate(size);
}

Ending Execution::conclude() {
  if (program_.live == 0) return Ending::complete;
  if (graph_.size() == most_events) return Ending::cut;
  ThreadSet spinning = 0;
  bool cut = false;
  bool times_out = false;
  for (ThreadSet rest = program_.live; rest != 0; rest = without_first(rest)) {
    const ThreadId thread = first_of(rest);
    const Operation& operation = program_.next(thread);
    if (operation.kind == Kind::abandoned) return Ending::blocked;
    if (graph_[graph_.last(thread)].spin_start != 0) {
      spinning |= only(thread);
    } else {
      cut |= operation.kind == Kind::cut || is_stopped(thread);
      times_out |= operation.role == Role::timed_wake;
    }
  }
  if (cut) return Ending::cut;
  if (spinning != 0 && !spin_for_ever(graph_, program_, spinning)) return Ending::blocked;
  if (program_.exited) return Ending::complete;
  if (times_out) return Ending::blocked;
  return spinning != 0 ? Ending::livelock : Ending::deadlock;
}

}  // namespace seriatim::exploration
