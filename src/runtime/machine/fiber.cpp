#include "runtime/machine/fiber.hpp"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <cstddef>

#include "runtime/machine/modules.hpp"
#include "runtime/machine/private_heap.hpp"

namespace seriatim::runtime {

Thread* running = nullptr;
Address scheduler_stack = 0;

static_assert(offsetof(Thread, stack_pointer) == 64, "the assembly below knows this");
static_assert(sizeof(Thread) % 16 == 0, "the stack below it must be aligned");

void fiber_start() asm("seriatim_fiber_start");

asm(R"(
  .text
  .globl seriatim_suspend, seriatim_abandon, seriatim_fiber_start, seriatim_call_as
  .hidden seriatim_suspend, seriatim_abandon, seriatim_fiber_start, seriatim_call_as
  .p2align 4
seriatim_suspend:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov seriatim_running(%rip), %rax
  mov %rsp, 64(%rax)
seriatim_abandon:
  mov seriatim_scheduler_stack(%rip), %rsp
  ret

seriatim_fiber_start:
  .cfi_startproc
  .cfi_undefined %rip
  call *%rbx
  ud2
  .cfi_endproc

seriatim_call_as:
  .cfi_startproc
  push %rbp
  mov %rdi, %rbp
  .cfi_def_cfa %rbp, 56
  .cfi_offset %r15, -56; .cfi_offset %r14, -48; .cfi_offset %r13, -40
  .cfi_offset %r12, -32; .cfi_offset %rbx, -24; .cfi_offset %rbp, -16
  mov %rdx, %rdi
  call *%rsi
  pop %rbp
  ret
  .cfi_endproc
)");

void prepare_stack(Thread& thread, void (*body)()) {
  auto* saved = reinterpret_cast<Address*>(&thread) - (saved_registers + 1);
  for (int i = 0; i < saved_registers; ++i) saved[i] = 0;
  saved[rbx] = reinterpret_cast<Address>(body);
  saved[saved_registers] = reinterpret_cast<Address>(fiber_start);
  thread.stack_pointer = address_of(saved);
}

void run_on_private_stack(void (*function)(void*), void* argument) {
  const Address top = address_of(private_heap::allocate(stack_size)) + stack_size;
  asm volatile("mov %0, %%rsp; call seriatim_fiber_start"
               :
               : "r"(top - 8), "b"(function), "D"(argument));
  __builtin_unreachable();
}

namespace {

void collect_stack(void* into) {
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* frames) {
        constexpr std::size_t deepest = 64;
        Stack& stack = *static_cast<Stack*>(frames);
        int interrupted = 0;
        // Callers look up the byte before an address, which must then be in the same instruction.
        const Address pc = _Unwind_GetIPInfo(context, &interrupted);
        if (pc != 0) stack.push_back(pc + interrupted);
        return stack.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      into);
}

}  // namespace

Stack current_stack() {
  Stack stack;
  collect_stack(&stack);
  return stack;
}

Stack stack_of_suspended(const Thread& thread) {
  Stack stack;
  call_as_suspended(thread.stack_pointer, collect_stack, &stack);
  return stack;
}

Address carrier_for(ThreadId id) {
  static Address carriers[slot_count];
  if (carriers[id] != 0) return carriers[id];
  const std::size_t size = round_up(256 * 1024 - modules.lowest_thread_local, page_size);
  const Address begin = carrier_of(id).begin;
  if (!map_at({begin, begin + size})) return 0;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, pointer_to(begin), size);
  sigset_t all;
  sigfillset(&all);
  pthread_attr_setsigmask_np(&attributes, &all);

  // It ends behind the C library's back, which so leaves its storage as it is.
  static sem_t has_begun;
  sem_init(&has_begun, 0, 0);
  const auto vanish = [](void*) -> void* {
    // The kernel must not clear its id, by which the library's own locks know their owners.
    syscall(SYS_set_tid_address, nullptr);
    sem_post(&has_begun);
    asm volatile("syscall" : : "a"(SYS_exit), "D"(0));
    __builtin_unreachable();
  };
  pthread_t carrier = 0;
  const bool made = pthread_create(&carrier, &attributes, vanish, nullptr) == 0;
  pthread_attr_destroy(&attributes);
  while (made && sem_wait(&has_begun) != 0) continue;
  return carriers[id] = made ? carrier : 0;
}

void set_thread_pointer(Address pointer) {
  static const bool has_instruction = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;
  if (has_instruction) {
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  } else {
    syscall(SYS_arch_prctl, ARCH_SET_FS, pointer);
  }
}

}  // namespace seriatim::runtime
