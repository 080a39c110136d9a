/* What an explored program may ask of Seriatim, for C. <seriatim/explore.hpp> has the C++ forms. */
#ifndef SERIATIM_EXPLORE_H
#define SERIATIM_EXPLORE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Discards the execution unless the condition is true. */
void seriatim_assume(int condition);

/* A number below `count`, which is at most 65,535. Each is explored. */
unsigned seriatim_choose(unsigned count);

/* Waits until the threads that the caller has started, and those that they have, have all ended. */
void seriatim_await_threads(void);

/* Runs `body` on `count` threads and joins them. Of the executions that differ only in which thread
   took its first step first, one is explored. */
void seriatim_run_interchangeable(unsigned count, void* (*body)(void*), void* argument);

/* `holds` is called after every step, until it is removed. Returning zero is a finding. */
void seriatim_add_invariant(int (*holds)(void*), void* argument);
void seriatim_remove_invariant(void* argument);

/* Adds a text to the tally of outcomes, if this execution completes. */
void seriatim_outcome(const char* text, size_t size);

/* A step of the calling thread that does nothing, and shows in a failure's trace. */
unsigned seriatim_mark(const char* label, size_t size);
int seriatim_happens_before(unsigned earlier, unsigned later);
int seriatim_always_before(unsigned earlier, unsigned later);

/* Ends the execution with a finding. `order` holds `pairs` pairs of marks, each earlier then later,
   for the printed interleaving to keep. */
__attribute__((noreturn)) void seriatim_fail(const char* kind, const char* message,
                                             const char* details, const unsigned* order,
                                             size_t pairs);

#ifdef __cplusplus
}
#endif

#endif
