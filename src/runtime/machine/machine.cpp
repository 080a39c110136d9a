// Memory always holds the latest write in coherence order to each atomic, so plain accesses and
// uninstrumented code see what they should. An older value reaches a thread as its hook's result.
#include "runtime/machine/machine.hpp"

#include <dlfcn.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <utility>

#include "explore/loops.hpp"
#include "runtime/machine/hidden_atomics.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

Machine* machine = nullptr;
AccessBuffer access_buffer;
Order weakest_order = Order::relaxed;
std::uint8_t weak_traits = 0;

namespace {

constexpr std::size_t buffered_accesses = 1024;
// A thread that makes this many plain accesses in one step is probably waiting on one of them.
constexpr std::size_t most_accesses_in_step = 50'000'000;

[[noreturn]] void run_invariants() {
  for (const Callback* check = machine->shared.invariants; check != nullptr; check = check->next) {
    check->function(check->argument);
  }
  running->operation = {.kind = Kind::finished};
  suspend();
  __builtin_unreachable();
}

}  // namespace

Machine::Machine(Graph& graph, const ExploreOptions& options, const Lessons& lessons)
    : graph(graph),
      options(options),
      lessons(lessons),
      shadow_(graph),
      accesses_(buffered_accesses) {
  machine = this;
  Snapshot::copy = reinterpret_cast<decltype(Snapshot::copy)>(dlsym(RTLD_NEXT, "memcpy"));
  // Otherwise libstdc++ counts references without atomics until a thread is really made.
  __libc_single_threaded = 0;
  output.capture();
  if (options.memory_model == MemoryModel::sc) weakest_order = Order::seq_cst;
  if (options.spurious) weak_traits = trait::weak;
}

void Machine::apply_lessons(const Lessons& learnt) {
  lessons = learnt;
  spare_iterations = lessons.spare_iterations;
  racy_pcs_.clear();
  for (const std::uint64_t offset : lessons.racy_code)
    racy_pcs_.push_back(modules.executable_base + offset);
  set_tracer(tracer_);
}

void Machine::learn(bool Lessons::*lesson) {
  new_lessons = lessons;
  new_lessons.*lesson = true;
  fail({});
}

void Machine::check_spins() {
  constexpr unsigned most_spare_iterations = 8;
  const unsigned needed = tries_failed_by_spins(graph);
  if (needed <= spare_iterations) return;
  if (needed > most_spare_iterations) {
    return fail({Verdict::unknown, "limit",
                 "too many tries at a lock fail because of a loop that polls under it"});
  }
  new_lessons = lessons;
  new_lessons.spare_iterations = needed;
  fail({});
}

void Machine::set_tracer(Tracer* tracer) {
  tracer_ = tracer;
  one_by_one_ = !direct_ && (tracer != nullptr || !racy_pcs_.empty());
}

void Machine::fail(Failure reason) {
  if (failed) return;
  failed = true;
  failure = std::move(reason);
}

void Machine::fail_at(Thread& thread, Verdict verdict, const char* kind,
                      const std::string& message) {
  fail({.verdict = verdict,
        .kind = kind,
        .message = message,
        .thread = thread.id,
        .stack = stack_of_suspended(thread)});
}

void Machine::doubt(const char* kind, const std::string& message, Stack stack) {
  if (std::ranges::any_of(doubts, [&](const Failure& known) { return known.kind == kind; })) return;
  doubts.push_back(
      {.verdict = Verdict::unknown, .kind = kind, .message = message, .stack = std::move(stack)});
}

bool Machine::make_slot(ThreadId thread) {
  if (thread_pointers_[thread] != 0) return true;
  deepest_[thread] = thread_address(thread);
  if (map_at(stack_of(thread))) {
    thread_pointers_[thread] = thread == 0 ? thread_pointer() : carrier_for(thread);
  }
  if (thread_pointers_[thread] != 0) return true;
  fail({Verdict::unknown, "limit", "the system has no room for another thread"});
  return false;
}

void Machine::use_thread_locals_of(ThreadId thread) {
  if (thread_locals_in_use_ == thread) return;
  thread_locals_in_use_ = thread;
  set_thread_pointer(thread_pointers_[thread]);
}

Thread& Machine::reset(ThreadId id, void (*body)()) {
  Thread& thread = thread_of(id);
  // In one piece it would take a string instruction, which is slow to start.
  constexpr std::size_t middle = offsetof(Thread, clock);
  auto* const fields = reinterpret_cast<char*>(&thread);
  __builtin_memset(fields + offsetof(Thread, arguments), 0, middle - offsetof(Thread, arguments));
  __builtin_memset(fields + middle, 0, offsetof(Thread, deferred_request) - middle);
  thread.id = id;
  prepare_stack(thread, body);
  if (id == 0) return thread;
  for (const ThreadLocalBlock& block : modules.thread_locals) {
    auto* bytes = pointer_to<char>(thread_pointers_[id] + block.offset);
    std::memset(bytes, 0, block.size);
    if (block.initial.size() != 0)
      Snapshot::copy(bytes, pointer_to(block.initial.begin), block.initial.size());
  }
  *pointer_to<int>(thread_pointers_[id] + modules.errno_offset) = 0;
  return thread;
}

void Machine::start(ThreadId thread) {
  shared.started |= only(thread);
  run(reset(thread, run_thread), 0);
}

// Runs a thread up to its next operation.
void Machine::run(Thread& thread, Value result) {
  steps_ = steps_ + 1;
  accesses_in_step_ = 0;
  use_thread_locals_of(thread.id);
  do {
    // Gaps in new frames would otherwise hold whatever another execution left, and spoil
    // fingerprints.
    Address& deepest = deepest_[thread.id];
    if (deepest < thread.stack_pointer) {
      const std::size_t size = std::min<std::size_t>(thread.stack_pointer - deepest, page_size);
      std::memset(pointer_to(thread.stack_pointer - size), 0, size);
    }
    PlainAccess* const first = accesses_.data();
    access_buffer = {first, one_by_one_ ? first : first + buffered_accesses};
    resume(thread, result);
    deepest = std::min(deepest, thread.stack_pointer);
    if (access_buffer.next != first) check_buffered_accesses(thread);
    access_buffer = {};
    // An iteration that has printed cannot be forgotten.
    if (output.collect()) thread.history |= trait::after_new_access;
  } while (needs_resuming(thread));
}

bool Machine::needs_resuming(Thread& thread) {
  if (failed) return false;
  if (thread.request != Thread::Request::operation || thread.has_deferred ||
      thread.has_unsettled_write) [[unlikely]] {
    if (handle_single_access(thread)) {
      accesses_in_step_ += one_by_one_ ? 1 : buffered_accesses;
      if (direct_ || accesses_in_step_ < most_accesses_in_step) return true;
      thread.operation = {.kind = Kind::cut};
    }
    if (failed) return false;
  }
  thread.operation.traits |= std::exchange(thread.history, 0);
  if (thread.operation.kind == Kind::finished) {
    live &= ~only(thread.id);
    if (thread.id != 0 && shares_stack(thread.id))
      check_stack_is_unused(thread, stack_of(thread.id));
    return false;
  }
  const Address begin = std::max(thread.stack_pointer, std::exchange(thread.joining_frame, 0));
  const Address before = std::exchange(thread.frames_begin, begin);
  if (before < begin && before != 0 && shares_stack(thread.id) && !direct_)
    check_stack_is_unused(thread, {before, begin});
  return false;
}

// What the hook returns, having done what else it owes the thread.
inline Value Machine::reply(Thread& thread, Value found, unsigned variant) {
  const Operation& operation = thread.operation;
  if (operation.role != Role::atomic) {
    if (operation.arithmetic == Arithmetic::clear_any_bit && found != 0) {
      return found ^ operation.written(found, variant);
    }
    if (changes_lock(operation.role) && operation.writes(found, variant)) {
      const std::uint64_t hash = (operation.address ^ operation.address >> 17) * 0x9e3779b97f4a7c15;
      thread.held_locks += takes_lock(operation.role) ? hash ^ hash >> 29 : -(hash ^ hash >> 29);
    }
    return operation.kind == Kind::store ? 0 : found;
  }
  if (operation.kind != Kind::compare_exchange || thread.arguments[0] == 0) return found;
  const bool success = operation.writes(found, variant);

  if (found != operation.expected) {
    const Address expected = thread.arguments[0];
    const std::uint64_t word = word_at(expected);
    store_value(expected, operation.size, found);
    check_access(thread, {expected, operation.pc, word, operation.size, PlainAccess::Kind::write});
  }
  return success;
}

void Machine::perform(const Event& event) {
  Thread& thread = thread_of(event.thread);
  const Operation& operation = event.operation;
  if (tracer_ != nullptr) [[unlikely]]
    tracer_->on_event(thread, event);
  Value result = event.found;
  if (operation.accesses_memory()) {
    if (!is_virtual(operation.address)) {
      if (const Party* earlier = shadow_.check(event)) {
        const auto kind = event.writes ? PlainAccess::Kind::write : PlainAccess::Kind::read;
        if (report_race(thread, bytes_of(operation),
                        {thread.id, operation.pc, graph.size(), 0, kind, false, true}, *earlier))
          return;
      }
      if (event.writes) {
        store_value(operation.address, operation.size,
                    graph.location(event.location).writes.back().value);
      }
    }
    if (operation.role == Role::racy) [[unlikely]]
      return perform_racy(thread, event);
    result = reply(thread, event.found, event.variant);
  } else if (operation.kind == Kind::spawn) {
    spawn(thread, event.slot);
  } else if (operation.kind == Kind::arrive) {
    check_arrival(event);
  }
  if (failed) return;
  run(thread, result);
  if (tracer_ == nullptr && shared.invariants == nullptr) [[likely]]
    return;
  // A path does not say when a thread began, which matters if it fails before its first step.
  if (operation.kind == Kind::spawn && !failed) start(event.slot);
  if (shared.invariants != nullptr && !failed) check_invariants();
}

// Arrivals may be taken in any order as long as each has only one phase that it can belong to.
void Machine::check_arrival(const Event& event) {
  const Operation& operation = event.operation;
  const std::uint64_t in_phase = event.found % operation.expected;
  const View& causes = graph.views(graph.size()).causes;
  Graph::Views earlier_phases = {};
  graph.arrivals(operation.address, event.found - in_phase, &earlier_phases);
  bool is_settled = in_phase + operation.operand <= operation.expected;
  for (ThreadSet rest = graph.threads(); rest != 0; rest = without_first(rest)) {
    is_settled &= earlier_phases.causes[first_of(rest)] <= causes[first_of(rest)];
  }
  if (!is_settled) learn(&Lessons::orders_barriers);
}

void Machine::spawn(Thread& parent, ThreadId child) {
  if (child >= most_threads) {
    return fail_at(parent, Verdict::unknown, "limit",
                   "the program starts more than " + std::to_string(most_threads - 1) + " threads");
  }
  if (!make_slot(child)) return;
  shared.threads[child] = {.start = reinterpret_cast<void* (*)(void*)>(parent.arguments[0]),
                           .value = pointer_to(parent.arguments[1])};
  shared.thread_count = std::max<unsigned>(shared.thread_count, child + 1);
  live |= only(child);
  hidden_atomics.watch_again();
  if (parent.id == 0) shared.main_frames = std::min(shared.main_frames, parent.stack_pointer);
}

bool Machine::needs_search(const Operation& operation) {
  if (!operation.accesses_memory()) return operation.kind != Kind::fence;
  if (is_virtual(operation.address)) return operation.writes(0, 0) || operation.waits_on(0);
  return operation.waits_on(load_value(operation.address, operation.size));
}

void Machine::run_directly(Thread& thread) {
  // So many reads with no write between them may be a spin, which only the search can tell.
  constexpr unsigned suspicious = 100'000;
  unsigned idle = 0;
  for (run(thread, 0); !failed && !needs_search(thread.operation);) {
    const Operation& operation = thread.operation;
    if (thread.id != observer && (operation.has(trait::weak) || idle == suspicious)) return;
    Value found = 0;
    bool changes = operation.has(trait::after_effect);
    if (operation.accesses_memory() && !is_virtual(operation.address)) {
      const std::uint64_t word = word_at(operation.address);
      if (!check_lifetime(thread, {operation.address, operation.pc, word, operation.size})) return;
      found = load_value(operation.address, operation.size);
      if (operation.writes(found, 0)) {
        store_value(operation.address, operation.size, operation.written(found, 0));
        changes |= !changes_lock(operation.role) && operation.written(found, 0) != found;
      }
    }
    idle = changes ? 0 : idle + 1;
    run(thread, reply(thread, found, 0));
  }
}

void Machine::run_prologue(void* (*main)(void*), void* argument) {
  if (!make_slot(0)) return;
  shared.threads[0] = {main, argument};
  shared.thread_count = 1;
  shared.main_frames = thread_address(0);
  shared.started = only(0);
  run_directly(reset(0, run_thread));
  if (failed) return;
  use_thread_locals_of(0);
  if (!is_debugged) {
    hidden_atomics.set_breakpoints();
    pages.track_process();
    heap.freeze(shared.threads[0].heap);
  }
  direct_ = false;
  apply_lessons(lessons);
}

void Machine::check_invariants() {
  if (!make_slot(observer)) return;

  direct_ = true;
  const bool one_by_one = std::exchange(one_by_one_, false);
  Thread& thread = reset(observer, run_invariants);
  run_directly(thread);
  if (thread.operation.kind != Kind::finished && !failed) {
    fail_at(thread, Verdict::error, "usage",
            "an invariant may not wait, choose, assume or start a thread");
  }
  direct_ = false;
  one_by_one_ = one_by_one;
}

void Machine::let_time_pass(ThreadId id) {
  Thread& thread = thread_of(id);
  thread.clock += clock_leap;
  ++thread.leaps;
  steps_ = steps_ + 1;
}

}  // namespace seriatim::runtime
