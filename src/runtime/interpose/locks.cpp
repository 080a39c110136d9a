// Mutexes, reader-writer locks, semaphores and one-time initialisation. Each is one word of the
// real object, which the search treats as an atomic that can be waited on.
//
// A timed lock is a single try: to wait and then succeed is the same as to try later.
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>

#include "runtime/interpose/watched.hpp"

namespace seriatim::runtime {

namespace {

constexpr timespec at_once = {};

// A null deadline is none.
Wait unless_timed(const timespec* deadline, Wait wait) {
  return can_expire(deadline) ? Wait::never : wait;
}

int give_up(const timespec* deadline) {
  machine->has_failed_try = true;
  if (deadline == &at_once) return EBUSY;
  if (is_malformed(deadline)) return EINVAL;
  time_out(*deadline);
  return ETIMEDOUT;
}

[[gnu::always_inline]] inline Operation on_word(const volatile void* word, Kind kind, Role role,
                                                Order order, unsigned operand, Address pc) {
  touch(word);
  return {.operand = operand,
          .address = address_of(word),
          .pc = pc,
          .kind = kind,
          .order = order,
          .size = 4,
          .role = role};
}

[[gnu::always_inline]] inline Operation taking(const volatile void* word, unsigned free,
                                               unsigned taken, Wait wait, Address pc) {
  Operation operation =
      on_word(word, Kind::compare_exchange, Role::lock, Order::acquire, taken, pc);
  operation.expected = free;
  operation.wait = wait;
  return operation;
}

[[gnu::always_inline]] inline int release(const volatile void* word, unsigned free, Address pc) {
  running->operation = on_word(word, Kind::store, Role::unlock, Order::release, free, pc);
  return suspend_for(0);
}

// Adds to the word, unless it holds `unless`. Returns whether it did.
bool add_unless(void* word, Role role, int amount, unsigned unless, const timespec* deadline,
                Address pc) {
  Operation operation = on_word(word, Kind::update_unless, role, Order::acquire, amount, pc);
  operation.arithmetic = Arithmetic::add;
  operation.expected = unless;
  operation.wait = unless_timed(deadline, Wait::while_expected);
  return ask(operation) != unless;
}

void add(void* word, Role role, int amount, Address pc) {
  Operation operation = on_word(word, Kind::update, role, Order::release, amount, pc);
  operation.arithmetic = Arithmetic::add;
  ask(operation);
}

// A mutex's word holds this while the thread owns it. No other thread can then write the word, so
// reading it straight from memory tells the same in every schedule.
int owner_mark() { return running->id + 1; }

constexpr int destroyed = -1;
int kind_of(const pthread_mutex_t* mutex) {
  if (mutex->__data.__kind == destroyed) misuse("{thread} uses a mutex that has been destroyed");
  return mutex->__data.__kind & 3;
}

[[gnu::always_inline]] inline int lock(pthread_mutex_t* mutex, const timespec* deadline,
                                       Address pc) {
  auto& data = mutex->__data;
  const int kind = kind_of(mutex);
  if (data.__lock == owner_mark() && kind == PTHREAD_MUTEX_RECURSIVE) {
    ++data.__count;
    running->held_locks += address_of(mutex);
    return 0;
  }
  if (data.__lock == owner_mark() && kind == PTHREAD_MUTEX_ERRORCHECK && deadline != &at_once)
    return EDEADLK;
  if (deadline == nullptr) {
    running->operation = taking(&data.__lock, 0, owner_mark(), Wait::until_expected, pc);
    return suspend_for(0);
  }
  const Wait wait = unless_timed(deadline, Wait::until_expected);
  return ask(taking(&data.__lock, 0, owner_mark(), wait, pc)) == 0 ? 0 : give_up(deadline);
}

// The word of a reader-writer lock counts its readers, or holds this.
constexpr unsigned written = 1U << 30;
unsigned* word_of(pthread_rwlock_t* lock) { return &lock->__data.__pad3; }

// By default a reader passes the writers that wait. In the other kind of lock, this counts them.
unsigned* waiting_writers(pthread_rwlock_t* lock) {
  const bool has_readers_wait =
      lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
  return has_readers_wait ? &lock->__data.__pad4 : nullptr;
}

int lock_shared(pthread_rwlock_t* lock, const timespec* deadline, Address pc) {
  if (const unsigned* writers = waiting_writers(lock)) {
    Operation look = on_word(writers, Kind::load, Role::internal, Order::relaxed, 0, pc);
    look.wait = unless_timed(deadline, Wait::until_expected);
    if (ask(look) != 0) return give_up(deadline);
  }
  return add_unless(word_of(lock), Role::lock_shared, 1, written, deadline, pc) ? 0
                                                                                : give_up(deadline);
}

int lock_exclusive(pthread_rwlock_t* lock, const timespec* deadline, Address pc) {
  const Wait wait = unless_timed(deadline, Wait::until_expected);
  unsigned* const writers = wait != Wait::never ? waiting_writers(lock) : nullptr;
  if (writers != nullptr) add(writers, Role::internal, 1, pc);
  if (ask(taking(word_of(lock), 0, written, wait, pc)) != 0) return give_up(deadline);
  if (writers != nullptr) add(writers, Role::internal, -1, pc);
  lock->__data.__cur_writer = owner_mark();
  return 0;
}

int take_token(sem_t* semaphore, const timespec* deadline, Address pc) {
  if (add_unless(semaphore, Role::semaphore_wait, -1, 0, deadline, pc)) return 0;
  const int error = give_up(deadline);
  errno = error == EBUSY ? EAGAIN : error;
  return -1;
}

// As the C library numbers the states of a pthread_once_t.
enum Once : std::uint8_t { not_begun, under_way, done };

bool begin_once(void* state, Address pc) {
  Operation operation = taking(state, not_begun, under_way, Wait::while_operand, pc);
  operation.size = 1;
  operation.role = Role::once;
  operation.failure_order = Order::acquire;
  return ask(operation) == not_begun;
}

void store_byte(void* state, unsigned value, Role role, Address pc) {
  Operation operation = on_word(state, Kind::store, role, Order::release, value, pc);
  operation.size = 1;
  ask(operation);
}

// Inline code reads a guard's first byte to see whether its static is ready. The second is ours.
void end_guard(std::uint8_t* guard, Once state, Address pc) {
  if (running == nullptr) {
    __atomic_store_n(guard, state == done, __ATOMIC_RELEASE);
    return __atomic_store_n(guard + 1, state, __ATOMIC_RELEASE);
  }
  if (state == done) store_byte(guard, 1, Role::internal, pc);
  store_byte(guard + 1, state, Role::once_done, pc);
}

}  // namespace

// Defines a lock's blocking form, and those that give up at once or at a deadline.
#define LOCKING(Type, take, blocking, trying, timed, clocked)                                   \
  EXPORTED int blocking(Type* object) {                                                         \
    return is_modelled(CALLER) ? take(object, nullptr, CALLER) : REAL(blocking)(object);        \
  }                                                                                             \
  EXPORTED int trying(Type* object) {                                                           \
    return running != nullptr ? take(object, &at_once, CALLER) : REAL(trying)(object);          \
  }                                                                                             \
  EXPORTED int timed(Type* object, const timespec* deadline) {                                  \
    return running != nullptr ? take(object, deadline, CALLER) : REAL(timed)(object, deadline); \
  }                                                                                             \
  EXPORTED int clocked(Type* object, clockid_t clock, const timespec* deadline) {               \
    return running != nullptr ? take(object, deadline, CALLER)                                  \
                              : REAL(clocked)(object, clock, deadline);                         \
  }

LOCKING(pthread_mutex_t, lock, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_timedlock,
        pthread_mutex_clocklock)
LOCKING(pthread_rwlock_t, lock_shared, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock,
        pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock)
LOCKING(pthread_rwlock_t, lock_exclusive, pthread_rwlock_wrlock, pthread_rwlock_trywrlock,
        pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock)
LOCKING(sem_t, take_token, sem_wait, sem_trywait, sem_timedwait, sem_clockwait)

EXPORTED int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  if (!is_modelled(CALLER)) return REAL(pthread_mutex_unlock)(mutex);
  auto& data = mutex->__data;
  const int kind = kind_of(mutex);
  if (data.__lock != owner_mark()) {
    if (kind == PTHREAD_MUTEX_ERRORCHECK) return EPERM;
    if (word_at(address_of(mutex)) != Heap::poison)
      misuse("{thread} unlocks a mutex that it does not hold");
  } else if (data.__count != 0) {
    --data.__count;
    running->held_locks -= address_of(mutex);
    return 0;
  }
  return release(&data.__lock, 0, CALLER);
}

// Making or ending one of these must not race with its use.
#define REMAKING(name, Type)                                                              \
  WATCHED(int, name, (Type * object, void* second, void* third), (object, second, third), \
          note_write(object, sizeof *object, caller))
// clang-format off
REMAKING(pthread_mutex_init, int) REMAKING(pthread_cond_init, char)
REMAKING(pthread_rwlock_init, pthread_rwlock_t) REMAKING(pthread_rwlock_destroy, pthread_rwlock_t)
REMAKING(pthread_spin_init, int) REMAKING(pthread_spin_destroy, int)
REMAKING(sem_init, int) REMAKING(sem_destroy, int)
    // clang-format on

    EXPORTED int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  if (running == nullptr) return REAL(pthread_mutex_destroy)(mutex);
  note_write(mutex, sizeof(int), CALLER);
  if (mutex->__data.__lock != 0) misuse("{thread} destroys a mutex that is locked");
  mutex->__data.__kind = destroyed;
  return 0;
}

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  if (running == nullptr) return REAL(pthread_rwlock_unlock)(lock);
  if (lock->__data.__cur_writer == owner_mark()) {
    lock->__data.__cur_writer = 0;
    return release(word_of(lock), 0, CALLER);
  }
  if (*word_of(lock) % written == 0) misuse("{thread} unlocks a lock that it does not hold");
  add(word_of(lock), Role::unlock_shared, -1, CALLER);
  return 0;
}

// As in the C library, a spin lock is free when it holds one.
EXPORTED int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  if (running == nullptr) return REAL(pthread_spin_lock)(lock);
  ask(taking(lock, 1, 0, Wait::until_expected, CALLER));
  return 0;
}

EXPORTED int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  if (running == nullptr) return REAL(pthread_spin_trylock)(lock);
  return ask(taking(lock, 1, 0, Wait::never, CALLER)) == 1 ? 0 : give_up(&at_once);
}

EXPORTED int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  return running != nullptr ? release(lock, 1, CALLER) : REAL(pthread_spin_unlock)(lock);
}

EXPORTED int sem_post(sem_t* semaphore) noexcept {
  if (running == nullptr) return REAL(sem_post)(semaphore);
  add(semaphore, Role::semaphore_post, 1, CALLER);
  return 0;
}

EXPORTED int sem_getvalue(sem_t* semaphore, int* value) noexcept {
  if (running == nullptr) return REAL(sem_getvalue)(semaphore, value);
  note_write(value, sizeof *value, CALLER);
  *value =
      static_cast<int>(ask(on_word(semaphore, Kind::load, Role::atomic, weakest_order, 0, CALLER)));
  return 0;
}

EXPORTED int pthread_once(pthread_once_t* state, void (*initialise)()) {
  if (!is_modelled(CALLER)) return REAL(pthread_once)(state, initialise);
  if (!begin_once(state, CALLER)) return 0;
  // If an exception passes through, the next caller tries again.
  struct Ending {
    pthread_once_t* state;
    Address pc;
    Once result = not_begun;
    ~Ending() { store_byte(state, result, Role::once_done, pc); }
  } ending{state, CALLER};
  initialise();
  ending.result = done;
  return 0;
}

EXPORTED int __cxa_guard_acquire(std::uint8_t* guard) {
  if (running != nullptr) return begin_once(guard + 1, CALLER);
  while (true) {
    const auto found = __sync_val_compare_and_swap(guard + 1, not_begun, under_way);
    if (found != under_way) return found == not_begun;
    sched_yield();
  }
}
EXPORTED void __cxa_guard_release(std::uint8_t* guard) { end_guard(guard, done, CALLER); }
EXPORTED void __cxa_guard_abort(std::uint8_t* guard) { end_guard(guard, not_begun, CALLER); }

}  // namespace seriatim::runtime
