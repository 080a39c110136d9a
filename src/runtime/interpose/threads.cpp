// Starting, joining and ending threads, and what each keeps for itself.
#include <pthread.h>
#include <unwind.h>

#include <cerrno>
#include <climits>
#include <utility>

#include "runtime/interpose/interpose.hpp"

namespace seriatim::runtime {

namespace {

// The C library's keys are below this, and an exploration's own are above.
constexpr unsigned first_own_key = PTHREAD_KEYS_MAX;
constexpr unsigned most_keys = first_own_key + 256 * slot_count;
void (*key_destructors[most_keys])(void*);

ThreadSummary& summary_of(ThreadId thread) { return machine->shared.threads[thread]; }

ThreadId claim(pthread_t handle) {
  for (ThreadSet rest = machine->graph.threads(); rest != 0; rest = without_first(rest)) {
    const ThreadId thread = first_of(rest);
    if (machine->handle_of(thread) == handle &&
        !std::exchange(summary_of(thread).is_claimed, true)) {
      return thread;
    }
  }
  misuse("{thread} joins or detaches a thread that is not joinable");
}

Callback* find_value(pthread_key_t key) {
  Callback* value = running->specific_values;
  while (value != nullptr && value->key != key) value = value->next;
  return value;
}

void destroy_specific_values() {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (Callback* value = running->specific_values; value != nullptr; value = value->next) {
      const auto destructor = key_destructors[value->key];
      if (destructor != nullptr && value->argument != nullptr)
        destructor(std::exchange(value->argument, nullptr));
    }
  }
}

[[noreturn]] void end_thread(void* result) {
  summary_of(running->id).value = result;
  if (running->exit_handlers != nullptr) run_thread_exit_handlers();
  if (running->specific_values != nullptr) destroy_specific_values();
  stop(Kind::finished);
}

}  // namespace

void run_thread() {
  const ThreadSummary& summary = summary_of(running->id);
  end_thread(summary.start(summary.value));
}

void run_thread_exit_handlers() {
  while (const Callback* handler = running->exit_handlers) {
    running->exit_handlers = handler->next;
    handler->function(handler->argument);
  }
}

ThreadId spawn(void* (*body)(void*), void* argument, unsigned twin, Address pc) {
  running->arguments[0] = reinterpret_cast<Address>(body);
  running->arguments[1] = address_of(argument);
  return ask({.operand = twin, .pc = pc, .kind = Kind::spawn});
}

void await_end(ThreadId thread, Address pc) {
  ask({.operand = thread, .pc = pc, .kind = Kind::join});
}

EXPORTED int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                            void* (*body)(void*), void* argument) noexcept {
  if (running == nullptr) return REAL(pthread_create)(handle, attributes, body, argument);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  note_write(handle, sizeof *handle, CALLER);
  const ThreadId child = spawn(body, argument, 0, CALLER);
  summary_of(child).is_claimed = state == PTHREAD_CREATE_DETACHED;
  *handle = machine->handle_of(child);
  return 0;
}

EXPORTED int pthread_join(pthread_t handle, void** result) {
  if (running == nullptr) return REAL(pthread_join)(handle, result);
  if (handle == machine->handle_of(running->id)) return EDEADLK;
  const ThreadId thread = claim(handle);
  running->joining_frame = address_of(__builtin_frame_address(0));
  await_end(thread, CALLER);
  if (result != nullptr) {
    note_write(result, sizeof *result, CALLER);
    *result = summary_of(thread).value;
  }
  return 0;
}

EXPORTED int pthread_detach(pthread_t handle) noexcept {
  if (running == nullptr) return REAL(pthread_detach)(handle);
  claim(handle);
  return 0;
}

EXPORTED void pthread_exit(void* result) {
  if (running == nullptr) REAL(pthread_exit)(result);
  if (running->cleanup_handlers != 0) unsupported("pthread_exit inside pthread_cleanup_push");
  // The unwinding passes over this frame, so it cannot hold the exception.
  auto* unwinding = static_cast<_Unwind_Exception*>(allocate_internal(sizeof(_Unwind_Exception)));
  const auto at_each_frame = [](int, _Unwind_Action actions, _Unwind_Exception_Class,
                                _Unwind_Exception*, _Unwind_Context*, void* value) {
    if (actions & _UA_END_OF_STACK) end_thread(value);
    return _URC_NO_REASON;
  };
  _Unwind_ForcedUnwind(unwinding, at_each_frame, result);
  __builtin_trap();
}

// What pthread_cleanup_push and pthread_cleanup_pop become in C.
EXPORTED void __pthread_register_cancel(void* buffer) {
  if (running == nullptr) return REAL(__pthread_register_cancel)(buffer);
  ++running->cleanup_handlers;
}
EXPORTED void __pthread_unregister_cancel(void* buffer) {
  if (running == nullptr) return REAL(__pthread_unregister_cancel)(buffer);
  --running->cleanup_handlers;
}

EXPORTED int __cxa_thread_atexit_impl(void (*destructor)(void*), void* object, void* module) {
  if (running == nullptr) return REAL(__cxa_thread_atexit_impl)(destructor, object, module);
  add_callback(running->exit_handlers, destructor, object);
  return 0;
}

EXPORTED int pthread_key_create(pthread_key_t* key, void (*destructor)(void*)) noexcept {
  if (running != nullptr) {
    note_write(key, sizeof *key, CALLER);
    *key = first_own_key + new_identity();
    if (*key >= most_keys) unsupported("pthread_key_create so many times");
  } else if (const int error = REAL(pthread_key_create)(key, destructor)) {
    return error;
  }
  key_destructors[*key] = destructor;
  return 0;
}

EXPORTED int pthread_key_delete(pthread_key_t key) noexcept {
  if (running == nullptr) return REAL(pthread_key_delete)(key);
  if (Callback* value = find_value(key)) value->argument = nullptr;
  return 0;
}

EXPORTED void* pthread_getspecific(pthread_key_t key) noexcept {
  if (const Callback* value = running != nullptr ? find_value(key) : nullptr)
    return value->argument;
  return REAL(pthread_getspecific)(key);
}

EXPORTED int pthread_setspecific(pthread_key_t key, const void* pointer) noexcept {
  if (running == nullptr) return REAL(pthread_setspecific)(key, pointer);
  if (key >= most_keys) return EINVAL;
  Callback* value = find_value(key);
  if (value == nullptr) value = add_callback(running->specific_values, nullptr, nullptr);
  value->key = key;
  value->argument = const_cast<void*>(pointer);
  note_effect();
  return 0;
}

}  // namespace seriatim::runtime
