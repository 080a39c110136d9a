// C11's threads. The C library builds them on POSIX's too, but not through names that we can
// interpose.
#include <pthread.h>
#include <threads.h>

#include <cerrno>

#include "runtime/interpose/interpose.hpp"

namespace {

int result_of(int error) {
  if (error == EBUSY) return thrd_busy;
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

// The two kinds of thread function return their results in the same register.
EXPORTED int thrd_create(thrd_t* thread, thrd_start_t body, void* argument) {
  const auto posix_body = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void*>(body));
  return result_of(pthread_create(thread, nullptr, posix_body, argument));
}

EXPORTED int thrd_join(thrd_t thread, int* result) {
  void* value = nullptr;
  const int error = pthread_join(thread, &value);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(value));
  return result_of(error);
}

EXPORTED int thrd_detach(thrd_t thread) { return result_of(pthread_detach(thread)); }
EXPORTED void thrd_exit(int result) { pthread_exit(seriatim::runtime::pointer_to(result)); }
EXPORTED void thrd_yield() { sched_yield(); }
EXPORTED int thrd_sleep(const timespec* duration, timespec* left) {
  return nanosleep(duration, left);
}

EXPORTED int mtx_lock(mtx_t* mutex) { return result_of(pthread_mutex_lock(posix(mutex))); }
EXPORTED int mtx_trylock(mtx_t* mutex) { return result_of(pthread_mutex_trylock(posix(mutex))); }
EXPORTED int mtx_timedlock(mtx_t* mutex, const timespec* deadline) {
  return result_of(pthread_mutex_timedlock(posix(mutex), deadline));
}
EXPORTED int mtx_unlock(mtx_t* mutex) { return result_of(pthread_mutex_unlock(posix(mutex))); }
EXPORTED void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(posix(mutex)); }

EXPORTED int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return result_of(pthread_cond_wait(posix(condition), posix(mutex)));
}
EXPORTED int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return result_of(pthread_cond_timedwait(posix(condition), posix(mutex), deadline));
}
EXPORTED int cnd_signal(cnd_t* condition) {
  return result_of(pthread_cond_signal(posix(condition)));
}
EXPORTED int cnd_broadcast(cnd_t* condition) {
  return result_of(pthread_cond_broadcast(posix(condition)));
}
EXPORTED void cnd_destroy(cnd_t* condition) { pthread_cond_destroy(posix(condition)); }

EXPORTED void call_once(once_flag* flag, void (*initialise)()) {
  pthread_once(reinterpret_cast<pthread_once_t*>(flag), initialise);
}

EXPORTED int tss_create(tss_t* key, tss_dtor_t destructor) {
  return result_of(pthread_key_create(key, destructor));
}
EXPORTED void tss_delete(tss_t key) { pthread_key_delete(key); }
EXPORTED void* tss_get(tss_t key) { return pthread_getspecific(key); }
EXPORTED int tss_set(tss_t key, void* value) { return result_of(pthread_setspecific(key, value)); }
