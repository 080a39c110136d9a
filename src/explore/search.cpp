// A depth-first search over execution graphs. Each step adds one thread's next event in the usual
// way (reading, or writing after, the latest write) and queues the other ways, and the revisits of
// revisits.cpp. Which thread goes next is free, so we keep to one while it can run and put off any
// that would only wait.
#include "explore/search.hpp"

#include <algorithm>
#include <utility>

#include "explore/loops.hpp"

namespace seriatim::exploration {

namespace {
std::uint64_t bit_of(LocationId location) { return std::uint64_t{1} << location % 64; }
}  // namespace

Search::Search(Graph& graph, Program& program, const ExploreOptions& options, Strategy strategy)
    : graph_(graph),
      program_(program),
      execution_(graph, program, options),
      revisits_(execution_, frontier_),
      strategy_(strategy),
      preemptions_(options.preemptions),
      random_(options.seed) {}

void Search::add_work(const Path& path) {
  for (const Step& step : path) next_stamp_ = std::max(next_stamp_, step.stamp + 1);
  frontier_.add(path);
}

Path Search::path() const {
  const Path& steps = frontier_.path();
  return {steps.begin(), steps.begin() + std::min<std::size_t>(graph_.size(), steps.size())};
}

std::optional<Ending> Search::run_next() {
  std::size_t unchanged = graph_.size();
  if (!frontier_.advance(unchanged)) return std::nullopt;
  if (const auto ending = follow_path(unchanged)) return ending;
  return run_to_end();
}

Ending Search::replay(const Path& path) {
  add_work(path);
  execution_.rewind(0);
  const Ending ending = *run_next();
  frontier_.drop_from(older_work_);
  return ending;
}

std::optional<Ending> Search::follow_path(std::size_t unchanged) {
  Path& path = frontier_.path();
  older_work_ = frontier_.depth();
  parked_ = 0;
  insisting_ = nobody;
  std::optional<Step> open;
  if (!path.empty() && path.back().has(Step::open)) {
    open = path.back();
    path.pop_back();
  }
  followed_ = path.size();

  // Neighbouring alternatives often have more in common than the frontier knows.
  while (unchanged + 1 < path.size() && unchanged < graph_.size()) {
    const Event& event = graph_[unchanged + 1];
    const Step& step = path[unchanged];
    if (event.thread != step.thread || event.slot != step.slot || event.variant != step.variant)
      break;
    ++unchanged;
  }
  execution_.rewind(unchanged);

  while (graph_.size() < path.size()) {
    Step& step = path[graph_.size()];
    if (step.thread >= most_threads || !(program_.live & only(step.thread)))
      return Ending::diverged;
    const Pending pending = execution_.pending(step.thread);
    const bool fits = !program_.failed && execution_.fits(step, pending);
    if (!fits) return program_.failed ? Ending::failed : Ending::diverged;
    if (step.has(Step::branches) || graph_.size() == unchanged) execution_.save_if_worthwhile();
    step.checksum = checksum_of(pending.operation);
    if (step.has(Step::unexpanded)) {
      step.flags &= ~Step::unexpanded;
      revisits_.add(step, pending);
    }
    execution_.take(step, pending);
    if (program_.failed) return Ending::failed;
  }
  if (open) {
    if (!can_run(open->thread)) return program_.failed ? Ending::failed : Ending::diverged;
    extend_interleaving(open->thread, true);
  }
  return graph_.size() == 0 ? std::nullopt : after_step();
}

Ending Search::run_to_end() {
  while (true) {
    const ThreadId thread = strategy_ == Strategy::samples ? pick_by_priority() : pick_thread();
    if (program_.failed) return Ending::failed;
    if (thread == nobody && parked_ == 0) return conclude();
    if (thread == nobody) {
      insisting_ = first_of(parked_);
      parked_ = without_first(parked_);
      continue;
    }
    if (depth_before_.size() <= graph_.size()) depth_before_.resize(2 * graph_.size() + 64);
    depth_before_[graph_.size()] = frontier_.depth();
    if (strategy_ == Strategy::graphs) {
      extend_graph(thread);
    } else if (strategy_ == Strategy::interleavings) {
      extend_interleaving(thread, false);
    } else {
      extend_at_random(thread);
    }
    if (const auto ending = after_step()) return *ending;
  }
}

inline std::optional<Ending> Search::after_step() {
  if (program_.failed) return Ending::failed;
  const Event& last = graph_[graph_.size()];
  if (last.spin_start != 0 && park_if_spinning()) return std::nullopt;

  if (last.unusual && execution_.is_hopeless()) return Ending::blocked;
  if (parked_ != 0 && last.writes && !last.silent) {
    for (ThreadSet rest = parked_; rest != 0; rest = without_first(rest)) {
      if (awaited_[first_of(rest)] & bit_of(last.location)) parked_ &= ~only(first_of(rest));
    }
  }
  return std::nullopt;
}

inline ThreadId Search::pick_thread() {
  const ThreadId current = graph_[graph_.size()].thread;
  // Now and then the next thread gets a turn, or one that loops until it is told to stop never
  // would.
  constexpr unsigned longest_turn = 256;
  if (graph_.size() % longest_turn == longest_turn - 1 && strategy_ == Strategy::graphs)
      [[unlikely]] {
    const ThreadSet later = program_.live & ~(only(current + 1) - 1);
    for (ThreadSet rest : {later, program_.live & ~later}) {
      for (; rest != 0 && !program_.failed; rest = without_first(rest)) {
        if (can_run(first_of(rest))) return first_of(rest);
      }
    }
  }
  if (can_run(current)) return current;
  for (ThreadSet rest = program_.live & ~only(current); rest != 0; rest = without_first(rest)) {
    if (program_.failed) break;
    if (can_run(first_of(rest))) return first_of(rest);
  }
  return nobody;
}

// Undoes an iteration that has just been added, as though we had known not to schedule the thread.
bool Search::park_if_spinning() {
  const Event& last = graph_[graph_.size()];
  const ThreadId thread = last.thread;
  const Position start = last.spin_start;
  const bool needs_every_state = strategy_ == Strategy::interleavings && !preemptions_;
  if (start <= followed_ || thread == insisting_ || needs_every_state ||
      !spin_is_traceless(graph_, program_.next(thread))) {
    return false;
  }
  awaited_[thread] = 0;
  bool saw_latest = true;
  for (Position at = start; at <= graph_.size(); ++at) {
    if (graph_[at].reads) awaited_[thread] |= bit_of(graph_[at].location);
    saw_latest &= !graph_[at].unusual;
  }
  if (saw_latest) parked_ |= only(thread);
  execution_.forget_spin();
  frontier_.path().resize(start - 1);
  frontier_.drop_from(std::max<std::size_t>(depth_before_[start - 1], older_work_));
  return true;
}

Step Search::new_step(const Pending& pending) {
  return {.stamp = next_stamp_++,
          .checksum = checksum_of(pending.operation),
          .thread = pending.access.thread,
          .kind = pending.operation.kind};
}

void Search::branch(const Step& step) {
  frontier_.open(graph_.size());
  frontier_.append(step);
}

void Search::take(const Step& step, const Pending& pending) {
  if (step.has(Step::branches)) execution_.save_if_worthwhile();
  frontier_.path().push_back(step);
  execution_.take(step, pending);
}

inline void Search::extend_graph(ThreadId thread) {
  const Pending pending = execution_.pending(thread);
  if (program_.failed) return;
  const Operation& operation = pending.operation;
  Step usual = new_step(pending);
  const auto updates = [&](const Step& step) {
    return operation.reads() && operation.kind != Kind::load &&
           operation.writes(graph_.location(pending.access.location).writes[step.slot].value,
                            step.variant);
  };
  // Revisits go first, and so are explored last: they take the search furthest back.
  if (operation.kind == Kind::store) revisits_.add(usual, pending);
  bool first = true;
  execution_.each_way(pending, [&](unsigned slot, unsigned variant, bool claimed) {
    Step step = usual;
    step.slot = slot;
    step.variant = variant;
    step.flags = 0;
    if (claimed || (first && updates(step))) revisits_.add(step, pending);
    if (claimed) return;
    if (std::exchange(first, false)) {
      usual = step;
      return;
    }
    step.flags = updates(step) ? Step::unexpanded : 0;
    usual.flags = Step::branches;
    branch(step);
  });
  take(usual, pending);
}

Ending Search::conclude() {
  // A thread that waits for good might have come earlier, and got in first.
  for (ThreadSet rest = strategy_ == Strategy::graphs ? program_.live : 0; rest != 0;
       rest = without_first(rest)) {
    const ThreadId thread = first_of(rest);
    const Operation& operation = program_.next(thread);
    if (operation.kind >= Kind::finished || operation.wait == Wait::never) continue;
    if (execution_.is_stopped(thread) || graph_.size() == most_events) continue;
    const bool follows_twin = graph_.last(thread) == 0 && graph_.has_twin(thread);
    if (follows_twin && graph_.last(graph_.twin(thread)) == 0) continue;
    const Pending pending = execution_.pending(thread);
    if (program_.failed) return Ending::failed;
    Step step = new_step(pending);
    execution_.each_way(pending, [&](unsigned slot, unsigned variant, bool) {
      step.slot = slot;
      step.variant = variant;
      const Value found = graph_.location(pending.access.location).writes[slot].value;
      if (operation.writes(found, variant)) revisits_.add(step, pending);
    });
  }

  return execution_.conclude();
}

}  // namespace seriatim::exploration
