/* POSIX and C11 threads, from C. */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <seriatim/explore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "cases.h"

static int total;

static void run(int count, void* (*body)(void*)) {
  pthread_t threads[8];
  for (intptr_t i = 0; i < count; ++i) pthread_create(&threads[i], NULL, body, (void*)i);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

static void* exit_early(void* value) { pthread_exit(value); }
// expect: holds
CASE(exit_value) {
  pthread_t thread;
  void* result = NULL;
  pthread_create(&thread, NULL, exit_early, &total);
  pthread_join(thread, &result);
  assert(result == &total);
}

static pthread_key_t key;
static void* keep_a_block(void* unused) {
  assert(pthread_getspecific(key) == NULL);
  pthread_setspecific(key, strdup("mine"));
  return unused;
}
// expect --leaks: holds
CASE(specific_values) {
  pthread_key_create(&key, free);
  run(2, keep_a_block);
}

static sem_t semaphore;
static void* add_under_semaphore(void* unused) {
  sem_wait(&semaphore);
  ++total;
  sem_post(&semaphore);
  return unused;
}
// expect: holds; executions 6
CASE(binary_semaphore) {
  sem_init(&semaphore, 0, 1);
  run(3, add_under_semaphore);
}
// expect: violated data-race; says `total`
CASE(semaphore_that_admits_two) {
  sem_init(&semaphore, 0, 2);
  run(2, add_under_semaphore);
}

static void* post_or_wait_in_spells(void* index) {
  if (index == NULL) return sem_post(&semaphore), NULL;
  struct timespec deadline;
  do {
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 100000000;
    if (deadline.tv_nsec >= 1000000000) deadline.tv_nsec -= 1000000000, ++deadline.tv_sec;
  } while (sem_timedwait(&semaphore, &deadline) != 0);
  return NULL;
}
// expect: holds; at most 50
CASE(semaphore_awaited_in_spells) {
  sem_init(&semaphore, 0, 0);
  run(2, post_or_wait_in_spells);
}

static void* post_or_destroy(void* index) {
  index == NULL ? sem_post(&semaphore) : sem_destroy(&semaphore);
  return NULL;
}
// expect: violated data-race
CASE(semaphore_destroyed_too_soon) {
  sem_init(&semaphore, 0, 0);
  run(2, post_or_destroy);
}

static pthread_spinlock_t spin_lock;
static void* add_under_spin_lock(void* unused) {
  pthread_spin_lock(&spin_lock);
  ++total;
  pthread_spin_unlock(&spin_lock);
  return unused;
}
// expect: holds; executions 6
CASE(spin_locks) {
  pthread_spin_init(&spin_lock, 0);
  run(3, add_under_spin_lock);
}

static pthread_rwlock_t shared_lock;
static void* read_twice_or_write(void* index) {
  index == NULL ? pthread_rwlock_wrlock(&shared_lock) : pthread_rwlock_rdlock(&shared_lock);
  if (index != NULL) pthread_rwlock_rdlock(&shared_lock), pthread_rwlock_unlock(&shared_lock);
  pthread_rwlock_unlock(&shared_lock);
  return NULL;
}
// expect: holds; executions 2
CASE(reader_passes_a_waiting_writer) { run(2, read_twice_or_write); }
// expect: violated deadlock
CASE(reader_waits_behind_a_writer) {
  shared_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  run(2, read_twice_or_write);
}

static pthread_barrier_t barrier;
static void* pass_barrier(void* index) {
  if (index == NULL) total = 1;
  pthread_barrier_wait(&barrier);
  assert(total == 1);
  return NULL;
}
// expect: holds; executions 1
CASE(barrier_of_five) {
  pthread_barrier_init(&barrier, NULL, 5);
  run(5, pass_barrier);
}
// expect: violated
CASE(barrier_with_threads_to_spare) {
  pthread_barrier_init(&barrier, NULL, 2);
  run(4, pass_barrier);
}
// expect: violated misuse
CASE(barrier_initialised_twice) {
  pthread_barrier_init(&barrier, NULL, 2);
  run(2, pass_barrier);
  pthread_barrier_init(&barrier, NULL, 3);
}
// expect: holds
CASE(barrier_initialised_after_its_end) {
  pthread_barrier_init(&barrier, NULL, 2);
  run(2, pass_barrier);
  pthread_barrier_destroy(&barrier);
  pthread_barrier_init(&barrier, NULL, 3);
}

static void* say_if_last(void* index) {
  if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
    printf("%d", (int)(intptr_t)index);
  return NULL;
}
// expect: holds; outcomes 0|1|2
CASE(serial_thread) {
  pthread_barrier_init(&barrier, NULL, 3);
  run(3, say_if_last);
}

/* Zero is free, one is held, and two is held with waiters. */
static atomic_int word;
static int wake_above;
static void* add_under_futex(void* unused) {
  int expected = 0;
  if (!atomic_compare_exchange_strong(&word, &expected, 1)) {
    while (atomic_exchange(&word, 2) != 0) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 2, NULL);
  }
  ++total;
  if (atomic_exchange(&word, 0) > wake_above) syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
  return unused;
}
// expect: holds
CASE(futex_lock) {
  wake_above = 1;
  run(3, add_under_futex);
}
// expect: violated deadlock
CASE(futex_lock_that_never_wakes) {
  wake_above = 2;
  run(2, add_under_futex);
}

static mtx_t mutex;
static cnd_t changed;
static once_flag once = ONCE_FLAG_INIT;
static void add_ten(void) { total += 10; }
static int announce(void* unused) {
  call_once(&once, add_ten);
  mtx_lock(&mutex);
  ++total;
  cnd_signal(&changed);
  mtx_unlock(&mutex);
  return unused == NULL ? -4 : 0;
}
// expect: holds; outcomes 11 -4
CASE(c11) {
  thrd_t thread;
  int result = 0;
  mtx_init(&mutex, mtx_plain);
  cnd_init(&changed);
  thrd_create(&thread, announce, NULL);
  call_once(&once, add_ten);
  mtx_lock(&mutex);
  while (total == 10) cnd_wait(&changed, &mutex);
  mtx_unlock(&mutex);
  thrd_join(thread, &result);
  printf("%d %d", total, result);
}

static void* try_weakly(void* unused) {
  int expected = 0;
  printf("%d", atomic_compare_exchange_weak(&word, &expected, 1));
  return unused;
}
// expect: holds; outcomes 0|1
CASE(weak_in_c) { run(1, try_weakly); }

static void* increment(void* unused) {
  atomic_fetch_add(&word, 1);
  return unused;
}
// expect: holds; executions 120
CASE(distinct_threads) { run(5, increment); }
// expect: holds; executions 1
CASE(interchangeable_threads) { seriatim_run_interchangeable(5, increment, NULL); }

// expect: holds; outcomes 0|2
CASE(choice_and_assumption) {
  const unsigned number = seriatim_choose(3);
  seriatim_assume(number != 1);
  printf("%u", number);
}
static int announces_the_end;
__attribute__((destructor)) static void at_the_end(void) {
  if (announces_the_end) printf("end");
}
// expect: holds; outcomes end
CASE(destructor_attribute) { announces_the_end = 1; }

// expect: unknown vacuous
CASE(nothing_completes) { seriatim_assume(0); }
