// The functions of <seriatim/explore.h>.
#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "explore/consistency.hpp"
#include "runtime/interpose/interpose.hpp"
#include "seriatim/explore.h"

namespace seriatim::runtime {

namespace {

// Once a thread has ended, which threads it started no longer depends on the schedule.
void await_descendants(ThreadId parent, Address pc) {
  const Graph& graph = machine->graph;
  ThreadSet children = 0;
  for (ThreadSet rest = graph.threads() & ~only(0); rest != 0; rest = without_first(rest)) {
    if (graph[graph.spawn_of(first_of(rest))].thread == parent) children |= only(first_of(rest));
  }
  for (; children != 0; children = without_first(children)) {
    const ThreadId child = first_of(children);
    if (!machine->has_seen(running->id, child, graph.last(child)) ||
        (machine->live & only(child))) {
      await_end(child, pc);
    }
    await_descendants(child, pc);
  }
}

void require_exploration(const char* function) {
  if (running != nullptr) return;
  std::fprintf(stderr, "%s works only in code that Seriatim is exploring\n", function);
  std::abort();
}

void require_marks(unsigned earlier, unsigned later) {
  require_exploration("comparing marks");
  for (const unsigned mark : {earlier, later}) {
    if (mark > machine->graph.size() || machine->graph[mark].operation.role != Role::mark) {
      fail_here({Verdict::error, "usage",
                 "{thread} compares something that is no mark of this execution"});
    }
  }
}

struct Invariant {
  int (*holds)(void*);
  void* argument;
};

void check_invariant(void* pointer) {
  const Invariant& invariant = *static_cast<Invariant*>(pointer);
  if (invariant.holds(invariant.argument) != 0) return;
  machine->fail({.kind = "assertion",
                 .message = "an invariant is false after this step of {thread}",
                 .thread = machine->graph[machine->graph.size()].thread});
  stop(Kind::cut);
}

}  // namespace

EXPORTED void seriatim_assume(int condition) {
  if (condition != 0) return;
  require_exploration("a false assumption");
  stop(Kind::abandoned, CALLER);
}

EXPORTED unsigned seriatim_choose(unsigned count) {
  if (running == nullptr) return 0;
  if (count == 0) stop(Kind::abandoned, CALLER);
  if (count > UINT16_MAX)
    fail_here({Verdict::error, "usage", "{thread} chooses among more than 65,535 numbers"});
  running->operation = {
      .operand = count, .pc = CALLER, .kind = Kind::choice, .role = Role::user_choice};
  return suspend_for(count);
}

EXPORTED void seriatim_await_threads() {
  require_exploration("a final check");
  await_descendants(running->id, CALLER);
}

EXPORTED void seriatim_run_interchangeable(unsigned count, void* (*body)(void*), void* argument) {
  if (running == nullptr) {
    std::vector<pthread_t> threads(count);
    for (pthread_t& thread : threads) pthread_create(&thread, nullptr, body, argument);
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
    return;
  }
  ThreadSet threads = 0;
  for (unsigned twin = 0; count > 0; --count) {
    twin = spawn(body, argument, twin, CALLER) + 1;
    threads |= only(twin - 1);
  }
  for (; threads != 0; threads = without_first(threads)) await_end(first_of(threads), CALLER);
}

EXPORTED void seriatim_add_invariant(int (*holds)(void*), void* argument) {
  if (running == nullptr) return;
  leave_prologue(CALLER);
  if (!machine->lessons.has_invariant) learn(&Lessons::has_invariant);
  add_callback(machine->shared.invariants, check_invariant,
               new (allocate_internal(sizeof(Invariant))) Invariant{holds, argument});
}

EXPORTED void seriatim_remove_invariant(void* argument) {
  if (running == nullptr) return;
  // A step of its own, so that the state after the thread's last real one is checked.
  choose(1, Role::internal, CALLER);
  for (Callback** link = &machine->shared.invariants; *link != nullptr; link = &(*link)->next) {
    if (static_cast<Invariant*>((*link)->argument)->argument != argument) continue;
    *link = (*link)->next;
    return;
  }
}

EXPORTED void seriatim_outcome(const char* text, size_t size) {
  if (running == nullptr) return;
  note_effect();
  std::vector<std::string>& outcomes = machine->outcomes;
  if (machine->shared.outcomes == outcomes.size()) outcomes.emplace_back();
  outcomes[machine->shared.outcomes++].assign(text, size);
}

EXPORTED unsigned seriatim_mark(const char* label, size_t size) {
  if (running == nullptr) return 0;
  note_effect();
  choose(1, Role::mark, CALLER);
  if (Tracer* tracer = machine->tracer()) tracer->on_mark({label, size});
  return machine->graph.size();
}

EXPORTED int seriatim_happens_before(unsigned earlier, unsigned later) {
  require_marks(earlier, later);
  return earlier != later &&
         machine->graph.includes(machine->graph.views(later).happens_before, earlier);
}

EXPORTED int seriatim_always_before(unsigned earlier, unsigned later) {
  require_marks(earlier, later);
  static Consistency* consistency = nullptr;
  static std::pair<std::uint64_t, unsigned> known;
  static View before;
  const Graph& graph = machine->graph;
  if (consistency == nullptr) consistency = new Consistency(graph, MemoryModel::sc);
  if (const std::pair wanted(machine->steps(), later); std::exchange(known, wanted) != wanted) {
    before.assign(graph.views(later).causes, graph.width());
    consistency->close_under_communication(before);
  }
  return earlier != later && graph.includes(before, earlier);
}

EXPORTED void seriatim_fail(const char* kind, const char* message, const char* details,
                            const unsigned* order, size_t pairs) {
  if (running == nullptr) {
    std::fprintf(stderr, "%s\n%s", message, details);
    std::abort();
  }
  for (size_t pair = 0; pair < pairs; ++pair) require_marks(order[2 * pair], order[2 * pair + 1]);
  fail_here({.kind = *kind != 0 ? kind : "assertion",
             .message = message,
             .details = details,
             .order = {order, order + 2 * pairs}});
}

}  // namespace seriatim::runtime
