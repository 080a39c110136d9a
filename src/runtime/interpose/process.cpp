// The ways in which a program ends, and what it prints.
#include <alloca.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/interpose/interpose.hpp"
#include "runtime/text.hpp"

namespace seriatim::runtime {

namespace {

// Each thread has a word that it writes after adding an exit handler, once the search has learnt
// that this may race with the exit. No object has so low an address.
Operation on_handlers_of(ThreadId thread, Kind kind, Order order) {
  return {.address = virtual_word(slot_count + thread),
          .kind = kind,
          .order = order,
          .size = 4,
          .role = Role::internal};
}

// Only threads whose start happens before now are sure to exist, whatever the schedule.
void look_for_handlers() {
  const Graph& graph = machine->graph;
  for (ThreadId thread = 0; thread < most_threads; ++thread) {
    const bool exists = (graph.threads() & only(thread)) &&
                        graph.includes(graph.views(graph.basis(running->id)).happens_before,
                                       graph.spawn_of(thread));
    if (exists && thread != running->id) ask(on_handlers_of(thread, Kind::load, Order::acquire));
  }
}

void run_exit_handlers() {
  run_thread_exit_handlers();
  if (machine->lessons.orders_exit) look_for_handlers();
  for (Callback** link = &machine->shared.exit_handlers; *link != nullptr;) {
    Callback& handler = **link;
    if (!machine->has_seen(running->id, handler.thread, handler.epoch)) {
      // It is yet to be added, as far as this thread can tell.
      if (!machine->lessons.orders_exit) learn(&Lessons::orders_exit);
      link = &handler.next;
      continue;
    }
    *link = handler.next;
    handler.function(handler.argument);
    link = &machine->shared.exit_handlers;
  }
}

void end_process(int status, bool runs_handlers) {
  if (status != 0) {
    fail_here({.kind = "assertion",
               .message = concat("{thread} ends the program with the status ", status)});
  }
  if (runs_handlers) run_exit_handlers();
  machine->exited = true;
}

// The thread's stack stays as it is, and nobody can join it.
[[noreturn]] void exit_here(int status, bool runs_handlers) {
  end_process(status, runs_handlers);
  ask({.operand = 1, .kind = Kind::await, .role = Role::internal});
  __builtin_unreachable();
}

[[gnu::noinline, noreturn]] void end_below(void* gap, int status, bool runs_handlers) {
  asm volatile("" : : "r"(gap));
  end_process(status, runs_handlers);
  stop(Kind::finished);
}

// The C library's own calls of `exit`, as in `err` and `error`, do not come to ours. They run this
// before any other handler, and use it up.
void catch_exit(int status, void*) {
  if (running == nullptr) return;
  on_exit(catch_exit, nullptr);
  exit_here(status, true);
}

bool is_captured(std::FILE* stream) {
  return running != nullptr && (stream == nullptr || stream == stdout || stream == stderr);
}

// The C++ library's terminate handler prints this, then aborts.
Failure describe_abort() {
  machine->output.collect();
  const std::string& output = machine->output.text();
  const std::size_t at = output.rfind("terminate called ");
  if (at == output.npos) return {.kind = "crash", .message = "{thread} aborts"};
  const std::string_view text = std::string_view(output).substr(at);
  const auto between = [&](std::string_view open, std::string_view close) {
    const std::size_t begin = text.find(open);
    if (begin == text.npos) return std::string_view();
    const std::string_view rest = text.substr(begin + open.size());
    return rest.substr(0, rest.find(close));
  };
  const std::string_view type = between("instance of '", "'\n");
  const std::string_view what = between("what():  ", "\n");
  Failure failure{.kind = "exception",
                  .message = concat("{thread} throws ", type, ", and nothing catches it",
                                    what.empty() ? "" : ": ", what)};
  if (type.empty()) {
    failure = {
        .kind = "misuse",
        .message = "{thread} calls std::terminate, as destroying a joinable std::thread does"};
  }
  machine->output.truncate(at);
  return failure;
}

}  // namespace

void stop(Kind state, Address pc) {
  ask({.pc = pc, .kind = state});
  __builtin_unreachable();
}

void fail_here(Failure failure) {
  failure.thread = running->id;
  failure.stack = current_stack();
  machine->fail(std::move(failure));
  stop(Kind::cut);
}

void misuse(const char* message) { fail_here({.kind = "misuse", .message = message}); }

void unsupported(const char* call) {
  fail_here({Verdict::unknown, "unsupported",
             concat("{thread} calls ", call, ", which Seriatim does not model")});
}

void learn(bool Lessons::*lesson) {
  machine->learn(lesson);
  stop(Kind::cut);
}

EXPORTED void exit(int status) noexcept {
  if (running != nullptr) exit_here(status, true);
  REAL(exit)(status);
  __builtin_unreachable();
}

EXPORTED void _exit(int status) {
  if (running != nullptr) exit_here(status, false);
  REAL(_exit)(status);
  __builtin_unreachable();
}
EXPORTED void _Exit(int status) noexcept { _exit(status); }

EXPORTED int __cxa_atexit(void (*function)(void*), void* argument, void* module) {
  if (running == nullptr)
    return REAL_AS(int (*)(void (*)(void*), void*, void*), "__cxa_atexit")(function, argument,
                                                                           module);
  add_callback(machine->shared.exit_handlers, function, argument);
  if (machine->is_direct()) return 0;
  if (machine->lessons.orders_exit) {
    ask(on_handlers_of(running->id, Kind::store, Order::release));
  } else if (machine->exited) {
    learn(&Lessons::orders_exit);
  }
  return 0;
}

EXPORTED void abort() noexcept {
  if (running != nullptr) fail_here(describe_abort());
  REAL(abort)();
  __builtin_unreachable();
}

EXPORTED void __assert_fail(const char* condition, const char* file, unsigned line,
                            const char* function) noexcept {
  if (running != nullptr)
    fail_here({.kind = "assertion",
               .message = concat("the assertion `", condition, "` fails in {thread}")});
  REAL(__assert_fail)(condition, file, line, function);
  __builtin_unreachable();
}

EXPORTED int fflush(std::FILE* stream) { return is_captured(stream) ? 0 : REAL(fflush)(stream); }

EXPORTED int setvbuf(std::FILE* stream, char* buffer, int mode, std::size_t size) noexcept {
  return is_captured(stream) ? 0 : REAL(setvbuf)(stream, buffer, mode, size);
}
EXPORTED void setbuf(std::FILE* stream, char* buffer) noexcept {
  setvbuf(stream, buffer, buffer != nullptr ? _IOFBF : _IONBF, BUFSIZ);
}

EXPORTED ssize_t write(int file, const void* bytes, std::size_t size) {
  if (is_program(CALLER)) {
    note_read(bytes, size, CALLER);
    if (file == STDOUT_FILENO || file == STDERR_FILENO) {
      running->history |= trait::after_new_access;
      machine->output.collect();
      machine->output.append({static_cast<const char*>(bytes), size});
      return static_cast<ssize_t>(size);
    }
    if (!machine->is_direct()) unsupported("write");
  }
  return REAL(write)(file, bytes, size);
}

// Threads often go on using main's variables after it returns, so the exit must not overwrite them.
void* run_main(void* function) {
  const auto& main = *static_cast<const MainFunction*>(function);
  on_exit(catch_exit, nullptr);
  // A leak's report needs to see the block being allocated.
  if (machine->options.leaks) leave_prologue(0);
  const int status = main.call(main.argument);
  const Address here = address_of(__builtin_frame_address(0));
  end_below(alloca(here - std::min(here, machine->shared.main_frames)), status,
            main.is_whole_program);
}

}  // namespace seriatim::runtime
