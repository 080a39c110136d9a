// Faults, which are first writes to tracked pages or crashes; and a timer, which keeps the limits.
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "runtime/machine/hidden_atomics.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/machine/modules.hpp"
#include "runtime/machine/private_heap.hpp"

namespace seriatim::runtime {

namespace {

constexpr int ticks_a_second = 20;
constexpr int longest_step_seconds = 10;

std::string describe_crash(int signal, Address address, ThreadId thread) {
  if (signal == SIGFPE) return "divides by zero";
  if (signal == SIGILL || signal == SIGTRAP) return "runs an illegal instruction or a trap";
  if (signal == SIGABRT) return "aborts";
  const Address bottom = stack_of(thread).begin;
  if (Range{bottom - 32 * megabyte, bottom}.contains(address)) return "overflows its stack";
  if (address < page_size) return "follows a null or invalid pointer";
  char text[64];
  std::snprintf(text, sizeof text, "makes an invalid access to address %#lx", address);
  return text;
}

void unblock(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
}

void handle(int signal, struct sigaction action) {
  // A handler may leave its fiber and never return, so it must leave the signal unblocked.
  action.sa_flags |= SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(signal, &action, nullptr);
  unblock(signal);
}

}  // namespace

std::size_t peak_memory() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

void Machine::on_fault(int signal, siginfo_t* info, void* context) {
  const Address address = address_of(info->si_addr);
  Thread* const thread = std::exchange(running, nullptr);
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR && machine->pages.note_write(address)) {
    running = thread;
    return;
  }
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (signal == SIGTRAP && hidden_atomics.remove_breakpoint(registers[REG_RIP] - 1)) {
    --registers[REG_RIP];
    if (thread != nullptr && without_first(machine->live) != 0) {
      machine->doubts.push_back({.verdict = Verdict::unknown,
                                 .kind = "unsupported",
                                 .message = "{thread} runs an atomic instruction that is not "
                                            "instrumented, so its other orders were not explored",
                                 .thread = thread->id,
                                 .stack = current_stack()});
    } else {
      hidden_atomics.watch_again_later(registers[REG_RIP]);
    }
    running = thread;
    return;
  }
  if (thread == nullptr) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  // After a call through a bad pointer, only the caller can be unwound.

  if (signal == SIGSEGV && static_cast<Address>(registers[REG_RIP]) == address) {
    registers[REG_RIP] = *pointer_to<greg_t>(registers[REG_RSP]) - 1;
    registers[REG_RSP] += sizeof(greg_t);
  }
  machine->fail({.kind = "crash",
                 .message = "{thread} " + describe_crash(signal, address, thread->id),
                 .thread = thread->id,
                 .stack = current_stack()});
  unblock(SIGALRM);
  abandon_fiber();
}

void Machine::on_tick(int signal) {
  static std::uint64_t last_steps = 0;
  static int stuck_ticks = 0;
  if (signal != SIGALRM) {
    stop_requested = 1;
    ticked = 1;
    return;
  }
  ticked = 1;
  if (peak_memory() > machine->memory_limit_) {
    out_of_memory = 1;
    stop_requested = 1;
  }
  stuck_ticks = machine->steps_ == last_steps ? stuck_ticks + 1 : 0;
  last_steps = machine->steps_;
  const bool endless = !machine->direct_ && stuck_ticks > longest_step_seconds * ticks_a_second;
  if (running == nullptr || !(endless || stop_requested)) return;

  // The fiber is given a tick to end its execution, since it may be in the middle of our own code.
  static bool warned = false;
  if (!endless && !out_of_memory && !std::exchange(warned, true)) return;
  const ThreadId thread = std::exchange(running, nullptr)->id;
  const char* message =
      stuck_ticks == 0 ? "" : "{thread} runs on and on here without synchronising";
  machine->fail({.verdict = Verdict::unknown,
                 .kind = "unbounded-loop",
                 .message = message,
                 .thread = thread,
                 .stack = current_stack(),
                 .is_interruption = !endless});
  abandon_fiber();
}

void Machine::watch(std::size_t memory_limit) {
  memory_limit_ = memory_limit;
  const stack_t stack{.ss_sp = private_heap::allocate(megabyte), .ss_size = megabyte};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = on_tick;
  if (is_debugged) return;
  for (const int signal : {SIGALRM, SIGTERM}) handle(signal, action);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaddset(&action.sa_mask, SIGALRM);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    handle(signal, action);
  const timeval tick{0, 1'000'000 / ticks_a_second};
  const itimerval timer{tick, tick};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace seriatim::runtime
