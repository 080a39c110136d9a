#pragma once

#include <cstdint>
#include <vector>

#include "runtime/machine/layout.hpp"

// The program's threads run as fibers, one at a time, on one thread of the process.
namespace seriatim::runtime {

// A plain access, as the compiler's hook saw it just before it happened.
struct PlainAccess {
  enum class Kind : std::uint8_t { read, write, free };

  Address address;
  Address pc;
  std::uint64_t word;  // The aligned eight bytes in which it starts, as they were.
  std::uint64_t size : 48;
  Kind kind : 8;
  bool is_scalar : 8;  // One instruction follows the hook, and does it all.
};

// A singly linked list in the program's heap, so that it is rolled back with the rest.
struct Callback {
  void (*function)(void*);
  void* argument;
  Callback* next;
  unsigned key;  // For a thread-specific value, which is `argument`.
  // Who added it, and when.
  Position epoch;
  ThreadId thread;
};

// What a thread has to remember. It lies at the top of the thread's stack, and is saved with it.
struct Thread {
  enum class Request : std::uint8_t { operation, plain_access };

  Operation operation;
  Address stack_pointer;  // While suspended: at the saved registers, then the return address.
  // A spawn's function and its argument. For a compare-exchange, where to put an unexpected value;
  // without that, it returns what it found instead of whether it succeeded.
  Address arguments[2];
  Address frames_begin;      // Below this, its functions had returned when it was last suspended.
  Address joining_frame;     // If set, what lies below is the runtime's and not the program's.
  std::uint64_t held_locks;  // A sum of hashes.
  Callback* exit_handlers;
  Callback* specific_values;
  std::int64_t clock;          // In nanoseconds.
  std::int64_t last_deadline;  // Of a timed wait, until the next reading; or zero.
  std::uint32_t fractions[4];  // The nanoseconds of its latest readings and deadlines.
  std::uint32_t readings;
  int saved_errno;
  std::uint32_t random_state;
  std::uint32_t identities;  // How many keys and barriers it has made.
  std::uint16_t leaps;       // Of its clock.
  std::uint8_t history;      // Traits for its next operation.
  std::uint8_t cleanup_handlers;
  ThreadId id;
  Request request;
  bool uses_clock;
  bool has_deferred;
  bool has_unsettled_write;

  // Only needed when plain accesses are handled one by one.
  Request deferred_request;
  PlainAccess access;
  Operation deferred_operation;
};

// The suspended registers, lowest address first.
enum SavedRegister { r15, r14, r13, r12, rbx, rbp, saved_registers };

constexpr Address thread_address(ThreadId id) { return stack_of(id).end - sizeof(Thread); }
inline Thread& thread_of(ThreadId id) { return *pointer_to<Thread>(thread_address(id)); }

// Null in the scheduler, and outside an exploration.
extern Thread* running asm("seriatim_running");
extern Address scheduler_stack asm("seriatim_scheduler_stack");

// Goes back to the scheduler, and returns the result that it resumes the thread with. A hook that
// ends by calling this leaves the program's own registers on the stack, and nothing else.
Value suspend() asm("seriatim_suspend");
// The same, for hooks that return something narrower and must still end in a tail call. The
// argument only picks the type.
int suspend_for(int) asm("seriatim_suspend");
std::uint8_t suspend_for(std::uint8_t) asm("seriatim_suspend");
std::uint16_t suspend_for(std::uint16_t) asm("seriatim_suspend");
std::uint32_t suspend_for(std::uint32_t) asm("seriatim_suspend");
std::uint64_t suspend_for(std::uint64_t) asm("seriatim_suspend");
Value suspend_for(Value) asm("seriatim_suspend");
// Goes back for good, from a fiber or a signal handler.
[[noreturn]] void abandon_fiber() asm("seriatim_abandon");

// Runs a thread until it suspends. Jumping in, and returning out, keeps the processor's prediction
// of later returns in step.
[[gnu::always_inline]] inline void resume(Thread& thread, Value result) {
  running = &thread;
  auto low = static_cast<std::uint64_t>(result);
  auto high = static_cast<std::uint64_t>(result >> 64);

  Address stack = thread.stack_pointer;
  asm volatile(R"(
      push %%rbp
      lea 2f(%%rip), %%rdi
      push %%rdi
      mov %%rsp, seriatim_scheduler_stack(%%rip)
      mov %%rsi, %%rsp
      pop %%r15; pop %%r14; pop %%r13; pop %%r12; pop %%rbx; pop %%rbp
      pop %%rcx
      jmp *%%rcx
  2:  pop %%rbp)"
               : "+a"(low), "+d"(high), "+S"(stack)
               :
               : "rcx", "rdi", "rbx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
                 "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
                 "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
  running = nullptr;
}

// Sets up a fresh thread so that resuming it calls `body`, which must not return.
void prepare_stack(Thread& thread, void (*body)());

// Calls a function that does not return on a new stack.
[[noreturn]] void run_on_private_stack(void (*function)(void*), void* argument);

// Return addresses, innermost first.
using Stack = std::vector<Address>;
Stack current_stack();
Stack stack_of_suspended(const Thread& thread);
// Calls a function in such a way that an unwinder or a debugger takes the thread for its caller.
void call_as_suspended(Address stack_pointer, void (*function)(void*),
                       void* argument) asm("seriatim_call_as");

// Each fiber borrows the thread-local storage of a real thread that has been and gone, its
// *carrier*. Copying the storage instead would break pointers into it. Returns the thread pointer,
// which is also the pthread_t, or zero if the system refuses.
Address carrier_for(ThreadId id);
void set_thread_pointer(Address pointer);

}  // namespace seriatim::runtime
