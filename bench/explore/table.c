/* N threads add to one counter, each an amount from a table of MEGABYTES that nobody writes. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifndef N
#define N 9
#define MEGABYTES 100
#endif

static const size_t size = ((size_t)MEGABYTES << 20) + N;
static char* table;
static atomic_int counter;

static void* add(void* index) {
  atomic_fetch_add(&counter, table[size / N * (size_t)index]);
  return 0;
}

int main(void) {
  table = memset(malloc(size), 1, size);
  pthread_t threads[N];
  for (size_t i = 0; i < N; ++i) pthread_create(&threads[i], 0, add, (void*)i);
  for (size_t i = 0; i < N; ++i) pthread_join(threads[i], 0);
  return counter != N;
}
