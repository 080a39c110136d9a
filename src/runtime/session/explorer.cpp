#include "runtime/session/explorer.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/explain/diagnosis.hpp"
#include "runtime/explain/suppressions.hpp"

namespace seriatim::runtime {

namespace {

Problem nondeterminism() {
  return {
      .verdict = Verdict::unknown,
      .kind = "nondeterministic",
      .message =
          "the program did different things when it was given the same schedule and the same "
          "values",
      .notes = {
          "it may depend on a process id, the cycle counter, a file, or state in the C library"}};
}

}  // namespace

Explorer::Explorer(Machine& machine, bool is_of_function)
    : machine_(machine), is_of_function_(is_of_function) {
  if (machine.failed) {
    prologue_failure_ = machine.failure;
  } else {
    start_over(machine.lessons);
  }
}

Work Explorer::whole_search() const {
  if (const auto samples = machine_.options.samples) return {.end_sample = *samples};
  return {.paths = {Path()}};
}

void Explorer::start_over(const Lessons& lessons) {
  if (search_) search_->execution().rewind(0);
  has_explained_cut_ = false;
  doubts_reported_ = 0;
  machine_.apply_lessons(lessons);
  const ExploreOptions& options = machine_.options;
  Strategy strategy = Strategy::graphs;
  if (options.preemptions || lessons.has_invariant) strategy = Strategy::interleavings;
  if (options.samples) strategy = Strategy::samples;
  search_.emplace(machine_.graph, machine_, options, strategy);
  delay_finder_.emplace(machine_, *search_);
}

inline Ending Explorer::settle(Ending ending) {
  if (ending == Ending::complete && machine_.options.leaks) machine_.check_leaks();
  const bool may_hide_more =
      ending == Ending::blocked || (ending == Ending::complete && machine_.live != 0);
  if (may_hide_more && machine_.has_failed_try) machine_.check_spins();
  return machine_.failed ? Ending::failed : ending;
}

inline void Explorer::count(Ending ending, Tally& tally) {
  if (ending != Ending::complete) {
    tally.blocked += ending == Ending::blocked;
    tally.cut += ending == Ending::cut;
    return;
  }
  ++tally.executions;
  for (std::uint32_t i = 0; i < machine_.shared.outcomes; ++i)
    ++tally.outcomes[machine_.outcomes[i]];
  if (machine_.options.outcomes && machine_.shared.outcomes == 0) {
    std::string text = machine_.output.text();
    if (text.ends_with('\n')) text.pop_back();
    ++tally.outcomes[text];
  }
}

Status Explorer::run_slice(const Work& work, std::uint64_t most) {
  Status status{.lessons = machine_.lessons, .work = {work}};
  if (prologue_failure_) {
    look_into(Ending::failed, {}, status);
    return status;
  }
  Work left{{}, work.first_sample, work.end_sample};
  for (const Path& path : work.paths) search_->add_work(path);
  std::optional<Ending> suspect;
  Machine::ticked = 0;
  do {
    const bool samples = left.first_sample != left.end_sample;
    const std::optional<Ending> next =
        samples ? search_->sample(machine_.options.seed << 40 ^ left.first_sample++)
                : search_->run_next();
    if (!next) break;
    Ending ending = settle(*next);
    count(ending, status.tally);
    if (machine_.shared.readings != 0 && ending < Ending::cut) [[unlikely]] {
      delay_finder_->examine();
      if (machine_.failed) ending = Ending::failed;
    }
    if (ending > Ending::cut || (ending == Ending::cut && !has_explained_cut_)) suspect = ending;
  } while (!suspect && --most != 0 && !Machine::ticked && !Machine::stop_requested);

  const Path path = suspect ? search_->path() : Path();
  left.paths = search_->take_work();
  if (suspect == Ending::failed && machine_.failure.is_interruption) {
    // What lay beyond the unfinished execution is not in the frontier, so the slice does not count.
    status.tally = {};
    if (!machine_.failure.message.empty()) status.add(describe(machine_.failure));
    return status;
  }
  status.work = {std::move(left)};
  if (suspect) look_into(*suspect, path, status);
  add_doubts(status);
  return status;
}

Status Explorer::run_one(const Path& path) {
  Status status{.lessons = machine_.lessons};
  Recorder recorder(machine_, {});
  const Ending ending =
      prologue_failure_ ? Ending::failed : settle(recorder.replay(*search_, path));
  count(ending, status.tally);
  if (ending == Ending::diverged) {
    status.add({Verdict::error, "usage",
                "the replay token is not from this program, as it is now compiled"});
  } else if (ending >= Ending::cut) {
    look_into(ending, prologue_failure_ ? path : search_->path(), status);
  }
  return status;
}

Status Explorer::check_determinism() {
  Status status{.lessons = machine_.lessons};
  if (prologue_failure_) return status;
  const Ending first = search_->replay({});
  // It would take as long again to meet this a second time.
  if (first == Ending::failed && machine_.failure.kind == "unbounded-loop") {
    status.gave_up = !machine_.failure.is_interruption;
    if (!machine_.failure.message.empty()) status.add(describe(machine_.failure));
  }
  if (first != Ending::complete) return status;
  // Plain data is not in the path, but shows in what the program prints. The first run may have
  // started its threads at other moments, and so printed in another order.
  const Path path = search_->path();
  bool differs = search_->replay(path) != Ending::complete;
  const std::string output = machine_.output.text();
  differs =
      differs || search_->replay(path) != Ending::complete || machine_.output.text() != output;
  if (differs && !Machine::stop_requested) status.add(nondeterminism());
  return status;
}

void Explorer::debug(const Path& path) {
  Recorder recorder(machine_, {});
  const Ending ending =
      prologue_failure_ ? Ending::failed : settle(recorder.replay(*search_, path));
  if (ending < Ending::cut) _exit(0);
  const Diagnosis diagnosis = diagnose(machine_, ending, recorder);
  dprintf(STDERR_FILENO, "%s: %s\n", name_of(diagnosis.problem.verdict).data(),
          diagnosis.problem.message.c_str());
  const auto trap = [](void*) { asm volatile("int3"); };
  if (ending != Ending::diverged)
    call_as_suspended(thread_of(diagnosis.thread).stack_pointer, trap, nullptr);
  _exit(exit_status(diagnosis.problem.verdict));
}

Size Explorer::estimate(const std::vector<Path>& roots, std::size_t breadth, double seconds) {
  if (prologue_failure_) return {};
  const Stopwatch watch;
  return exploration::estimate(*search_, roots, random_, [&]() -> std::size_t {
    const double spent = watch.seconds();
    if (Machine::stop_requested || spent > 4 * seconds) return 0;
    return spent > seconds ? 1 : breadth;
  });
}

void Explorer::look_into(Ending ending, Path path, Status& status) {
  if (prologue_failure_) machine_.failure = *prologue_failure_;
  const Failure first = ending == Ending::failed ? machine_.failure : Failure();
  if (ending == Ending::failed && first.kind.empty()) {
    status.lessons = machine_.new_lessons;
    return;
  }
  has_explained_cut_ |= ending == Ending::cut;
  status.gave_up = ending != Ending::cut;
  if (ending == Ending::diverged) return status.add(nondeterminism());
  const ExploreOptions& options = machine_.options;
  const bool may_suppress = first.kind == "data-race";
  if (!options.explains && !may_suppress) return status.add(summarise(ending, first));

  Recorder recorder(machine_, first);
  // Running a step that never ends a second time would tell nothing more.
  if (!prologue_failure_ && !(first.kind == "unbounded-loop" || first.kind == "limit")) {
    const bool stepped = ending == Ending::failed && first.thread != observer;
    if (stepped)
      path.push_back({.thread = first.thread, .flags = Step::usual, .kind = Step::any_kind});
    Ending again = settle(recorder.replay(*search_, path));
    if (again == Ending::diverged && stepped) {
      path.pop_back();
      again = settle(recorder.replay(*search_, path));
    }
    // The replay starts threads sooner, and so may meet another race first.
    if (again == Ending::failed && !recorder.watches(machine_.failure)) {
      recorder.watch(machine_.failure);
      again = settle(recorder.replay(*search_, path));
    }
    if (again == Ending::failed && machine_.failure.is_interruption)
      return status.add(summarise(ending, first));
    // A replay leaves less litter on the stacks, and so may see a loop repeat.
    if (again < Ending::cut || again == Ending::diverged)
      return status.add(ending == Ending::cut ? summarise(ending, first) : nondeterminism());
    ending = again;
  }
  if (ending == Ending::failed && suppress(machine_, recorder, status.lessons)) return;
  Problem problem = diagnose(machine_, ending, recorder).problem;
  if (problem.verdict != Verdict::error)
    problem.replay = token_for(prologue_failure_ ? Path() : search_->path());
  status.add(std::move(problem));
}

void Explorer::add_doubts(Status& status) {
  for (; doubts_reported_ < machine_.doubts.size(); ++doubts_reported_) {
    const Failure& doubt = machine_.doubts[doubts_reported_];
    if (!is_suppressed(machine_.options, doubt.stack)) status.add(describe(doubt));
  }
}

std::string Explorer::token_for(Path path) const {
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Event& event = machine_.graph[i + 1];
    const bool is_usual = event.operation.kind == Kind::spawn ? false : !event.unusual;
    path[i].flags = is_usual ? Step::usual : 0;
  }
  // A failure may come just before a step, and not after one.
  const ThreadId last = machine_.failure.thread;
  if (machine_.failed && last != observer && last != machine_.graph[machine_.graph.size()].thread &&
      (machine_.live & only(last))) {
    path.push_back({.thread = last, .flags = Step::usual});
  }
  const ExploreOptions& options = machine_.options;
  return to_token({is_of_function_, options.memory_model, options.spurious, options.leaks,
                   options.loop_limit, machine_.lessons, std::move(path)});
}

}  // namespace seriatim::runtime
