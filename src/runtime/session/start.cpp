// How an exploration takes over a process: in place of `main`, or in a child of the caller.
#include "runtime/session/start.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "runtime/interpose/interpose.hpp"
#include "runtime/machine/hidden_atomics.hpp"
#include "runtime/machine/private_heap.hpp"
#include "runtime/session/coordinator.hpp"
#include "system/descriptor.hpp"

namespace seriatim::runtime {

bool is_instrumented = false;

namespace {

struct Session {
  std::string request;
  const char* token_to_debug;
  int channel;
  MainFunction main;
};

struct WholeProgram {
  int (*main)(int, char**, char**);
  int count;
  char** arguments;
};

int run_whole_program(void* pointer) {
  const WholeProgram& program = *static_cast<WholeProgram*>(pointer);
  // A lone destructor is the start-up code's, and has nothing to do.
  const std::span destructors = executable_array(DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
  for (const Address destructor :
       destructors.first(destructors.size() > 1 ? destructors.size() : 0)) {
    add_callback(machine->shared.exit_handlers, reinterpret_cast<void (*)(void*)>(destructor),
                 nullptr);
  }
  for (const Address constructor : executable_array(DT_INIT_ARRAY, DT_INIT_ARRAYSZ)) {
    reinterpret_cast<void (*)(int, char**, char**)>(constructor)(program.count, program.arguments,
                                                                 environ);
  }
  if (!is_instrumented) {
    fail_here({Verdict::error, "not-instrumented",
               "the program is linked to Seriatim's runtime, but none of it was compiled with "
               "seriatim-cc or seriatim-c++"});
  }
  return program.main(program.count, program.arguments, environ);
}

void silence_standard_streams() {
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
}

[[noreturn]] void run_session(void* pointer) {
  Session& session = *static_cast<Session*>(pointer);
  private_heap::in_use = true;
  Request request = decode<Request>(session.request).value_or(Request{.memory = SIZE_MAX});
  if (session.token_to_debug != nullptr) request.options.replay = session.token_to_debug;
  const std::optional<Replay> replay = from_token(request.options.replay);
  if (replay) {
    ExploreOptions& options = request.options;
    options = {.memory_model = replay->memory_model,
               .spurious = replay->spurious,
               .leaks = replay->leaks,
               .outcomes = options.outcomes,
               .loop_limit = replay->loop_limit,
               .replay = options.replay};
    request.lessons = replay->lessons;
  }

  const Stopwatch since_start;
  Graph graph;
  Machine the_machine(graph, request.options, request.lessons);
  the_machine.is_debugged = the_machine.output.echoes = session.token_to_debug != nullptr;
  if (!the_machine.is_debugged) silence_standard_streams();
  the_machine.watch(request.memory);
  the_machine.run_prologue(run_main, &session.main);
  Explorer explorer(the_machine, !session.main.is_whole_program);
  if (the_machine.is_debugged) explorer.debug(replay->path);
  coordinate(explorer, request, replay, session.channel, since_start);
  _exit(0);
}

// The session lies outside the memory that is rolled back, and so does the stack that runs it.
[[noreturn]] void start(const Session& session) {
  run_on_private_stack(run_session, new (private_heap::allocate(sizeof session)) Session(session));
}

void debug_if_asked(MainFunction main) {
  const char* token = std::getenv(replay_variable);
  if (token == nullptr) return;
  const std::optional<Replay> replay = from_token(token);
  if (!replay) {
    dprintf(STDERR_FILENO, "%s does not hold a token that Seriatim printed\n", replay_variable);
    _exit(exit_status(Verdict::error));
  }
  if (replay->is_of_function == main.is_whole_program) return;
  find_modules();
  start({{}, token, -1, main});
}

}  // namespace

EXPORTED int __libc_start_main(int (*main)(int, char**, char**), int count, char** arguments,
                               void* init, void* fini, void* loader_fini, void* stack_end) {
  WholeProgram program{main, count, arguments};
  const MainFunction function{run_whole_program, &program, true};
  debug_if_asked(function);
  if (std::getenv(channel_variable) == nullptr) {
    return REAL(__libc_start_main)(main, count, arguments, init, fini, loader_fini, stack_end);
  }
  unsetenv(channel_variable);
  std::string request;
  while (system::read_some(STDIN_FILENO, request)) continue;
  find_modules();
  start({request, nullptr, dup(STDOUT_FILENO), function});
}

EXPORTED void __seriatim_explore(const char* request, std::size_t size, int channel,
                                 int (*function)(void*), void* argument) {
  find_modules();
  start({{request, size}, nullptr, channel, {function, argument, false}});
}

EXPORTED void __seriatim_debug(int (*function)(void*), void* argument) {
  debug_if_asked({function, argument, false});
}

EXPORTED bool __seriatim_prepare() {
  if (running != nullptr) {
    fail_here({Verdict::error, "usage",
               "the program calls seriatim::explore itself, so build it with seriatim-c++ and run "
               "it directly"});
  }
  // Once for all the explorations, and not in each child.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (modules.images.empty()) find_modules();
  hidden_atomics.find();
  constexpr ThreadId usual_threads = 4;
  for (ThreadId thread = 1; thread <= usual_threads; ++thread) carrier_for(thread);
  return is_instrumented;
}

}  // namespace seriatim::runtime
