// Condition variables and futexes. Each has a *queue*, a set of threads held in one virtual word,
// and each thread has a virtual semaphore to sleep on.
//
// A wait that ends by itself, spuriously or at its deadline, never joins the queue: nobody could
// tell.
#include <linux/futex.h>
#include <pthread.h>

#include <cerrno>

#include "runtime/interpose/interpose.hpp"

namespace seriatim::runtime {

namespace {

enum class Waking { notified, spurious, timed_out };

Waking choose_waking(const void* object, const timespec* deadline, Address pc) {
  const Address about = address_of(object);
  if (can_expire(deadline) && choose(2, Role::timeout_choice, pc, about) == 1)
    return Waking::timed_out;
  const bool spurious =
      machine->options.spurious && choose(2, Role::spurious_choice, pc, about) == 1;
  return spurious ? Waking::spurious : Waking::notified;
}

Operation on_queue(const void* object, Kind kind, Arithmetic arithmetic, Role role, Order order,
                   Address pc) {
  return {.address = virtual_word(address_of(object)),
          .pc = pc,
          .kind = kind,
          .order = order,
          .failure_order = order,
          .size = 16,
          .arithmetic = arithmetic,
          .role = role};
}

void enqueue(const void* object, Order order, Address pc) {
  Operation operation = on_queue(object, Kind::update, Arithmetic::bit_or, Role::wait, order, pc);
  operation.operand = only(running->id);
  ask(operation);
}

// No object has so low an address.
Operation on_sleeper(ThreadId thread, Address pc) {
  return {.operand = 1, .address = virtual_word(thread), .pc = pc, .size = 4};
}

void sleep(const timespec* deadline, Address pc) {
  Operation operation = on_sleeper(running->id, pc);
  operation.kind = Kind::update_unless;
  operation.arithmetic = Arithmetic::subtract;
  operation.order = Order::acquire;
  operation.wait = Wait::while_expected;
  operation.role = can_expire(deadline) ? Role::timed_wake : Role::wake;
  ask(operation);
}

// Returns how many it woke.
unsigned notify(const void* object, bool all, Order order, Address pc,
                Kind kind = Kind::update_unless) {
  const Arithmetic taking = all ? Arithmetic::exchange : Arithmetic::clear_any_bit;
  const ThreadSet woken = ask(on_queue(object, kind, taking, Role::notify, order, pc));
  for (ThreadSet rest = woken; rest != 0; rest = without_first(rest)) {
    Operation operation = on_sleeper(first_of(rest), pc);
    operation.kind = Kind::update;
    operation.arithmetic = Arithmetic::add;
    operation.order = Order::release;
    operation.role = Role::internal;
    ask(operation);
  }
  return size_of(woken);
}

int wait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline, Address pc) {
  if (is_malformed(deadline)) return EINVAL;
  note_read(condition, 1, pc);
  const Waking waking = choose_waking(condition, deadline, pc);
  if (waking == Waking::notified) enqueue(condition, Order::relaxed, pc);
  if (const int error = pthread_mutex_unlock(mutex)) return error;
  if (waking == Waking::notified) sleep(deadline, pc);
  // The deadline may also pass after a notification, while the thread waits for the mutex.
  const bool is_late = waking == Waking::notified && can_expire(deadline) &&
                       choose(2, Role::timeout_choice, pc, address_of(condition)) == 1;
  if (waking == Waking::timed_out || is_late) time_out(*deadline);
  if (can_expire(deadline)) note_timed_wait(*deadline);
  pthread_mutex_lock(mutex);
  return waking == Waking::timed_out ? ETIMEDOUT : 0;
}

int signal(pthread_cond_t* condition, bool all, Address pc) {
  note_read(condition, 1, pc);
  notify(condition, all, Order::relaxed, pc);
  return 0;
}

int futex_wait(int* word, int expected, const timespec* deadline, Address pc) {
  touch(word);
  const auto is_unchanged = [&](Order order) {
    const Operation load{
        .address = address_of(word), .pc = pc, .order = order, .size = 4, .role = Role::internal};
    return static_cast<int>(ask(load)) == expected;
  };
  if (!is_unchanged(weakest_order)) return EAGAIN;
  const Waking waking = choose_waking(word, deadline, pc);
  if (waking == Waking::timed_out) {
    time_out(*deadline);
    return ETIMEDOUT;
  }
  if (waking == Waking::spurious) return 0;
  // The kernel compares and enqueues in one step. If the word changes in between, this execution is
  // no different from the one in which the first comparison came later.
  enqueue(word, Order::seq_cst, pc);
  if (!is_unchanged(Order::seq_cst)) stop(Kind::abandoned);
  sleep(deadline, pc);
  return 0;
}

long futex_wake(int* word, int most, Address pc) {
  ask({.pc = pc, .kind = Kind::fence, .order = Order::seq_cst, .role = Role::internal});
  if (most >= static_cast<int>(most_threads)) return notify(word, true, Order::seq_cst, pc);
  int woken = 0;
  while (woken < most && notify(word, false, Order::seq_cst, pc) != 0) ++woken;
  return woken;
}

}  // namespace

long futex(int* word, int command, int value, const timespec* timeout, unsigned mask, Address pc) {
  command &= FUTEX_CMD_MASK;
  const bool matches_any = mask == FUTEX_BITSET_MATCH_ANY;
  if (command == FUTEX_WAKE || (command == FUTEX_WAKE_BITSET && matches_any))
    return futex_wake(word, value, pc);
  if (command != FUTEX_WAIT && !(command == FUTEX_WAIT_BITSET && matches_any)) {
    unsupported("futex for something other than a plain wait or wake");
  }
  const bool is_relative = command == FUTEX_WAIT && timeout != nullptr;
  const timespec deadline = is_relative ? deadline_after(*timeout) : timespec{};
  const int error = futex_wait(word, value, is_relative ? &deadline : timeout, pc);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

// For instrumented/bits/atomic_wait.h. A notification always writes the queue, so a thread that
// joins the queue later sees what came before the notification, and does not sleep.
EXPORTED int __seriatim_is_exploring() { return running != nullptr; }
EXPORTED void __seriatim_begin_wait(const void* object) { enqueue(object, Order::acquire, CALLER); }
EXPORTED void __seriatim_end_wait(int has_changed) {
  if (has_changed != 0) stop(Kind::abandoned);
  sleep(nullptr, CALLER);
}
EXPORTED void __seriatim_notify(const void* object, int all) {
  notify(object, all != 0, Order::release, CALLER, Kind::update);
}

EXPORTED int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return running != nullptr ? wait(condition, mutex, nullptr, CALLER)
                            : REAL(pthread_cond_wait)(condition, mutex);
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                    const timespec* deadline) {
  if (running == nullptr) return REAL(pthread_cond_timedwait)(condition, mutex, deadline);
  return wait(condition, mutex, deadline, CALLER);
}

EXPORTED int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                    clockid_t clock, const timespec* deadline) {
  if (running == nullptr) return REAL(pthread_cond_clockwait)(condition, mutex, clock, deadline);
  return wait(condition, mutex, deadline, CALLER);
}

EXPORTED int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return running != nullptr ? signal(condition, false, CALLER)
                            : REAL(pthread_cond_signal)(condition);
}

EXPORTED int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return running != nullptr ? signal(condition, true, CALLER)
                            : REAL(pthread_cond_broadcast)(condition);
}

EXPORTED int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  if (running == nullptr) return REAL(pthread_cond_destroy)(condition);
  note_write(condition, 1, CALLER);
  // Unless that races, every use of the queue has happened. The C library would wait for ever.
  if (machine->latest_value(virtual_word(address_of(condition)), sizeof(ThreadSet)) != 0)
    misuse("{thread} destroys a condition variable that another thread waits on");
  return 0;
}

}  // namespace seriatim::runtime
