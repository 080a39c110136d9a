// Calls that reach outside the program. What they change could not be rolled back, and what they
// wait for is not in the model.
#include <sys/syscall.h>

#include <cerrno>
#include <cstdlib>

#include "runtime/interpose/interpose.hpp"
#include "runtime/text.hpp"

namespace seriatim::runtime {

namespace {

// Each thread has its own sequence, so that the numbers do not depend on the schedule.
int next_random() {
  note_effect();
  std::uint32_t& state = running->random_state;
  if (state == 0) state = running->id + 1;
  return rand_r(&state);
}

void doubt_randomness(const char* source) {
  machine->doubt(
      "nondeterministic",
      concat("the program takes randomness from ", source, ", and only one value was tried"),
      current_stack());
}

long fill_at_random(long address, long size, const char* source) {
  doubt_randomness(source);
  for (long i = 0; i < size; ++i) pointer_to<char>(address)[i] = static_cast<char>(next_random());
  return size;
}

long thread_number() { return running->id + 1000; }

long system_call(long number, long a, long b, long c, long d, long f, Address caller) {
  if (number == SYS_futex) {
    return futex(pointer_to<int>(a), static_cast<int>(b), static_cast<int>(c),
                 pointer_to<timespec>(d), f, caller);
  }
  if (number == SYS_gettid) return thread_number();
  if (number == SYS_sched_yield) return sched_yield();
  if (number == SYS_clock_gettime)
    return clock_gettime(static_cast<clockid_t>(a), pointer_to<timespec>(b));
  if (number == SYS_getrandom) return fill_at_random(a, b, "getrandom");
  unsupported(concat("the system call ", number).c_str());
}

}  // namespace

// Every one of these takes its arguments in the six integer registers, and a tail call keeps the
// rest.
#define REPLACED(name, condition, ...)                                                \
  EXPORTED long replaced_##name(long, long, long, long, long, long, long) asm(#name); \
  long replaced_##name(long a, long b, long c, long d, long e, long f, long g) {      \
    if (is_program(CALLER) && (condition)) return __VA_ARGS__;                        \
    return REAL_AS(decltype(&replaced_##name), #name)(a, b, c, d, e, f, g);           \
  }
#define REFUSED(name) REPLACED(name, true, unsupported(#name), 0)
// The prologue runs only once, so it may read its input.
#define ONLY_IN_PROLOGUE(name) REPLACED(name, !machine->is_direct(), unsupported(#name), 0)
#define WITHOUT_EFFECT(name) REPLACED(name, true, 0)

REPLACED(syscall, true, system_call(a, b, c, d, e, g, CALLER))
REPLACED(gettid, true, thread_number())
REPLACED(rand, true, next_random())
REPLACED(random, true, next_random())
REPLACED(lrand48, true, next_random())
REPLACED(mrand48, true, next_random() - RAND_MAX / 2)
REPLACED(srand, true, running->random_state = a + running->id)
REPLACED(srandom, true, running->random_state = a + running->id)
REPLACED(getrandom, true, fill_at_random(a, b, "getrandom"))
REPLACED(getentropy, true, fill_at_random(a, b, "getentropy"), 0)
REPLACED(arc4random, true, doubt_randomness("arc4random"), next_random())
REPLACED(_ZNSt13random_device9_M_getvalEv, true, doubt_randomness("std::random_device"),
         next_random())

EXPORTED double drand48() noexcept {
  return running != nullptr ? next_random() / (RAND_MAX + 1.0) : REAL(drand48)();
}

// No signal is ever delivered, and every schedule is explored.
WITHOUT_EFFECT(signal)
WITHOUT_EFFECT(sigaction)
WITHOUT_EFFECT(sigaltstack)
WITHOUT_EFFECT(sigprocmask)
WITHOUT_EFFECT(pthread_sigmask)
WITHOUT_EFFECT(alarm)
WITHOUT_EFFECT(pthread_setname_np)
WITHOUT_EFFECT(pthread_setaffinity_np)
WITHOUT_EFFECT(pthread_setschedparam)
WITHOUT_EFFECT(sched_setaffinity)
WITHOUT_EFFECT(mprotect)

// clang-format off
REFUSED(fork) REFUSED(popen) REFUSED(posix_spawn) REFUSED(posix_spawnp) REFUSED(daemon)
REFUSED(execv) REFUSED(execve) REFUSED(execvp) REFUSED(execl) REFUSED(execlp)
REFUSED(raise) REFUSED(kill) REFUSED(pthread_kill) REFUSED(pause) REFUSED(sigwait) REFUSED(sigsuspend)
REFUSED(sigwaitinfo) REFUSED(sigtimedwait) REFUSED(setitimer) REFUSED(timer_create)
REFUSED(pthread_cancel) REFUSED(pthread_tryjoin_np) REFUSED(pthread_timedjoin_np)
REFUSED(pthread_clockjoin_np) REFUSED(swapcontext) REFUSED(setcontext) REFUSED(sem_open)
REFUSED(dlopen) REFUSED(mremap) REFUSED(quick_exit) REFUSED(flockfile)

ONLY_IN_PROLOGUE(system) ONLY_IN_PROLOGUE(waitpid) ONLY_IN_PROLOGUE(flock) ONLY_IN_PROLOGUE(ioctl)
ONLY_IN_PROLOGUE(open) ONLY_IN_PROLOGUE(open64) ONLY_IN_PROLOGUE(openat) ONLY_IN_PROLOGUE(close)
ONLY_IN_PROLOGUE(fopen) ONLY_IN_PROLOGUE(fopen64) ONLY_IN_PROLOGUE(fclose) ONLY_IN_PROLOGUE(tmpfile)
ONLY_IN_PROLOGUE(read) ONLY_IN_PROLOGUE(readv) ONLY_IN_PROLOGUE(pread) ONLY_IN_PROLOGUE(pread64)
ONLY_IN_PROLOGUE(writev) ONLY_IN_PROLOGUE(pwrite) ONLY_IN_PROLOGUE(pwrite64)
ONLY_IN_PROLOGUE(fread) ONLY_IN_PROLOGUE(fgets) ONLY_IN_PROLOGUE(fgetc) ONLY_IN_PROLOGUE(getc)
ONLY_IN_PROLOGUE(getchar) ONLY_IN_PROLOGUE(getline) ONLY_IN_PROLOGUE(__isoc99_scanf)
ONLY_IN_PROLOGUE(__isoc99_fscanf) ONLY_IN_PROLOGUE(mkdir) ONLY_IN_PROLOGUE(rename)
ONLY_IN_PROLOGUE(unlink) ONLY_IN_PROLOGUE(remove) ONLY_IN_PROLOGUE(eventfd_read)
ONLY_IN_PROLOGUE(eventfd_write) ONLY_IN_PROLOGUE(poll) ONLY_IN_PROLOGUE(ppoll) ONLY_IN_PROLOGUE(select)
ONLY_IN_PROLOGUE(pselect) ONLY_IN_PROLOGUE(epoll_wait) ONLY_IN_PROLOGUE(epoll_pwait)
ONLY_IN_PROLOGUE(accept) ONLY_IN_PROLOGUE(accept4) ONLY_IN_PROLOGUE(connect) ONLY_IN_PROLOGUE(recv)
ONLY_IN_PROLOGUE(recvfrom) ONLY_IN_PROLOGUE(recvmsg) ONLY_IN_PROLOGUE(send) ONLY_IN_PROLOGUE(sendto)
ONLY_IN_PROLOGUE(sendmsg) ONLY_IN_PROLOGUE(mq_receive) ONLY_IN_PROLOGUE(msgrcv) ONLY_IN_PROLOGUE(semop)
ONLY_IN_PROLOGUE(getdelim) ONLY_IN_PROLOGUE(__getdelim) ONLY_IN_PROLOGUE(__isoc23_scanf)
ONLY_IN_PROLOGUE(__isoc23_fscanf) ONLY_IN_PROLOGUE(putenv) ONLY_IN_PROLOGUE(unsetenv)
ONLY_IN_PROLOGUE(setenv) ONLY_IN_PROLOGUE(strtok) ONLY_IN_PROLOGUE(madvise)
// clang-format on

}  // namespace seriatim::runtime
