#pragma once

#include <dlfcn.h>

#include <ctime>
#include <utility>

#include "runtime/machine/machine.hpp"
#include "runtime/machine/modules.hpp"

// What the program calls: the compiler's hooks, and our own versions of the C library's functions.
// On a fiber they ask the machine. Anywhere else they do the real thing, so that an instrumented
// program also runs as an ordinary one.

#define EXPORTED extern "C" [[gnu::visibility("default")]]
#define CALLER ::seriatim::runtime::address_of(__builtin_return_address(0))
// The definition that ours hides.
#define REAL_AS(Type, name)                  \
  ([] {                                      \
    static void* function = nullptr;         \
    if (function == nullptr) [[unlikely]]    \
      function = dlsym(RTLD_NEXT, name);     \
    return reinterpret_cast<Type>(function); \
  }())
#define REAL(name) REAL_AS(decltype(&name), #name)

namespace seriatim::runtime {

// For functions that the C library and the runtime call too.
inline bool is_program(Address caller) { return running != nullptr && !modules.is_system(caller); }
// For the locks that the unwinder takes.
inline bool is_modelled(Address caller) {
  return running != nullptr && !modules.is_unwinder(caller);
}

[[gnu::always_inline]] inline void note_access(const volatile void* pointer, std::size_t size,
                                               PlainAccess::Kind kind, Address pc,
                                               bool is_scalar = false) {
  const Address address = address_of(pointer);
  if (PlainAccess* const next = access_buffer.next; next != access_buffer.end) [[likely]] {
    *next = {address, pc, word_at(address), size, kind, is_scalar};
    access_buffer.next = next + 1;
  } else if (Thread* const thread = running) {
    thread->access = {address, pc, word_at(address), size, kind, is_scalar};
    thread->request = Thread::Request::plain_access;
    suspend_for(0);
  }
}
void note_read(const void* pointer, std::size_t size, Address pc);
void note_write(const void* pointer, std::size_t size, Address pc);

// A bad pointer must fault on the fiber, where it is the program's crash.
[[gnu::always_inline]] inline void touch(const volatile void* pointer) {
  static_cast<void>(*static_cast<const volatile char*>(pointer));
}

// Suspends the running thread until the search has done the operation.
[[gnu::always_inline]] inline Value ask(const Operation& operation) {
  running->operation = operation;
  return suspend();
}
inline unsigned choose(unsigned count, Role role, Address pc, Address about = 0) {
  return ask({.operand = count, .address = about, .pc = pc, .kind = Kind::choice, .role = role});
}
// What comes after this may be run again, and may depend on the lessons.
inline void leave_prologue(Address pc) {
  if (machine->is_direct()) choose(1, Role::internal, pc);
}
// Says that the thread is not spinning, although no memory that we watch has changed.
inline void note_effect() { running->history |= trait::after_effect; }
// A number that no other call returns, and that does not depend on the schedule.
inline unsigned new_identity() { return ++running->identities * slot_count + running->id; }

// The thread takes no further step.
[[noreturn]] void stop(Kind state, Address pc = 0);
// These end the execution. In a message, "{thread}" stands for the thread's name.
[[noreturn]] void fail_here(Failure failure);
[[noreturn]] void misuse(const char* message);
[[noreturn]] void unsupported(const char* call);
[[noreturn]] void learn(bool Lessons::*lesson);

// In memory.cpp.
void* allocate_for_program(std::size_t size, std::size_t alignment, Address caller);
void* allocate_internal(std::size_t size);  // Rolled back with the program's, and never a leak.
Callback* add_callback(Callback*& list, void (*function)(void*), void* argument);

// In time.cpp. A deadline that is null, or too far off to come, is no deadline.
bool can_expire(const timespec* deadline);
bool is_malformed(const timespec* deadline);
void time_out(const timespec& deadline);
// For a wait that passes its deadline in one execution, and not in another.
void note_timed_wait(const timespec& deadline);
timespec deadline_after(const timespec& duration);

// In threads.cpp.
ThreadId spawn(void* (*body)(void*), void* argument, unsigned twin, Address pc);
void await_end(ThreadId thread, Address pc);
void run_thread_exit_handlers();

// In waits.cpp.
long futex(int* word, int command, int value, const timespec* timeout, unsigned mask, Address pc);

// In process.cpp. The main thread runs `run_main` with one of these.
struct MainFunction {
  int (*call)(void*);
  void* argument;
  bool is_whole_program;
};
void* run_main(void* function);

}  // namespace seriatim::runtime
