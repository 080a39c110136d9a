/* A program of many cases, of which its argument names one. The comment above each says what
   `seriatim explore` must make of it:

     // expect OPTIONS: VERDICT KIND; executions N; at most N; outcomes A|B; says TEXT

   Only the verdict is required. */
#ifndef CASES_H
#define CASES_H

#include <assert.h>
#include <stdio.h>
#include <string.h>

static struct {
  const char* name;
  void (*run)(void);
} cases[128];
static int case_count;

#define CASE(title)                                            \
  static void title(void);                                     \
  __attribute__((constructor)) static void add_##title(void) { \
    cases[case_count].name = #title;                           \
    cases[case_count++].run = title;                           \
  }                                                            \
  static void title(void)

/* NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once. */
int main(int count, char** arguments) {
  int index = 0;
  while (index < case_count && strcmp(cases[index].name, arguments[count - 1]) != 0) ++index;
  if (index == case_count) return 2;
  cases[index].run();
  return 0;
}

/* Keeps the optimiser from removing an object, or the accesses to it. */
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#ifdef __cplusplus
#include <atomic>
#include <thread>

constexpr auto relaxed = std::memory_order_relaxed;
constexpr auto acquire = std::memory_order_acquire;
constexpr auto release = std::memory_order_release;
constexpr auto seq_cst = std::memory_order_seq_cst;

// One type for every thread's function keeps these files quick to compile.
struct Task {
  template <class Body>
  Task(const Body& body)
      : object(&body), call([](const void* self) { (*static_cast<const Body*>(self))(); }) {}
  const void* object;
  void (*call)(const void*);
};

inline void together(std::initializer_list<Task> tasks) {
  std::thread threads[8];
  std::thread* next = threads;
  for (const Task& task : tasks) *next++ = std::thread(task.call, task.object);
  for (std::thread* thread = threads; thread != next; ++thread) thread->join();
}
#endif

#endif
