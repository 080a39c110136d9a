// Virtual time. Each thread has a clock, which sleeps and timeouts move on. A reading is later than
// every reading that happens before it, and depends on nothing else, so the schedule stays free.
#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/interpose/interpose.hpp"

namespace seriatim::runtime {

namespace {

std::int64_t nanoseconds_of(const timespec& time) {
  constexpr std::int64_t latest = (clock_start + clock_span) / one_second;
  return std::clamp<std::int64_t>(time.tv_sec, 0, latest) * one_second + time.tv_nsec;
}

timespec timespec_of(std::int64_t nanoseconds) {
  return {nanoseconds / one_second, nanoseconds % one_second};
}

// How often the running thread has looked at the clock, slept or yielded since its last step.
unsigned count_poll() {
  static std::uint64_t step = 0;
  static unsigned polls = 0;
  polls = step == machine->steps() ? polls + 1 : 0;
  step = machine->steps();
  constexpr unsigned most_polls = 100'000;
  if (polls > most_polls && !machine->is_direct()) stop(Kind::cut);
  return polls;
}

// Tells other threads the time, and returns it.
std::int64_t advance_to(std::int64_t time) {
  Thread& thread = *running;
  std::vector<ClockReading>& readings = machine->clock_readings;
  readings.resize(machine->shared.clock_readings);
  thread.clock = std::max({thread.clock, time, clock_start});
  if (thread.id == observer) return thread.clock;
  for (const ClockReading& reading : readings) {
    if (machine->has_seen(thread.id, reading.thread, reading.epoch))
      thread.clock = std::max(thread.clock, reading.time);
  }
  // Within a step, only the last reading matters.
  static std::uint64_t step = 0;
  if (std::exchange(step, machine->steps()) == machine->steps()) readings.pop_back();
  readings.push_back({thread.id, machine->epoch_of(thread.id), thread.clock});
  machine->shared.clock_readings = readings.size();
  return thread.clock;
}

timespec now() {
  running->uses_clock = true;
  running->history |= trait::after_clock;
  // Time speeds up for a thread that does nothing but watch it.
  const std::int64_t tick = std::int64_t{1} << std::min(count_poll() / 16, 36U);
  return timespec_of(advance_to(advance_to(0) + tick));
}

void wait_until(const timespec& deadline) {
  running->uses_clock = true;
  advance_to(nanoseconds_of(deadline));
}

void sleep_for(const timespec& duration) {
  count_poll();
  wait_until(deadline_after(duration));
}

}  // namespace

bool can_expire(const timespec* deadline) {
  return deadline != nullptr && nanoseconds_of(*deadline) < clock_start + clock_span;
}

// After a few, each timeout comes on the same fraction of a second, so that a loop of them comes
// back to one state.
void time_out(const timespec& deadline) {
  constexpr unsigned punctual = 2;
  const bool is_late = running->timeouts == punctual;
  running->timeouts += !is_late;
  wait_until(
      is_late ? timespec{std::max(deadline.tv_sec, advance_to(0) / one_second) + 1, one_second / 2}
              : deadline);
}

timespec deadline_after(const timespec& duration) {
  return timespec_of(advance_to(0) + nanoseconds_of(duration));
}

EXPORTED int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (running == nullptr) return REAL(clock_gettime)(clock, time);
  *time = now();
  return 0;
}

EXPORTED int timespec_get(timespec* time, int base) noexcept {
  if (running == nullptr) return REAL(timespec_get)(time, base);
  *time = now();
  return base;
}

EXPORTED int gettimeofday(timeval* time, void* zone) noexcept {
  if (running == nullptr) return REAL(gettimeofday)(time, zone);
  const timespec exact = now();
  *time = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

EXPORTED time_t time(time_t* copy) noexcept {
  if (running == nullptr) return REAL(time)(copy);
  const time_t seconds = now().tv_sec;
  if (copy != nullptr) *copy = seconds;
  return seconds;
}

EXPORTED clock_t clock() noexcept {
  return running != nullptr ? nanoseconds_of(now()) / 1000 : REAL(clock)();
}

EXPORTED int nanosleep(const timespec* duration, timespec* left) {
  if (running == nullptr) return REAL(nanosleep)(duration, left);
  sleep_for(*duration);
  return 0;
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (running == nullptr) return REAL(clock_nanosleep)(clock, flags, time, left);
  flags& TIMER_ABSTIME ? wait_until(*time) : sleep_for(*time);
  return 0;
}

EXPORTED int usleep(useconds_t microseconds) {
  const timespec duration = timespec_of(std::int64_t{microseconds} * 1000);
  return nanosleep(&duration, nullptr);
}

EXPORTED unsigned sleep(unsigned seconds) {
  if (running == nullptr) return REAL(sleep)(seconds);
  sleep_for({seconds, 0});
  return 0;
}

// Every order of the threads is explored anyway.
EXPORTED int sched_yield() noexcept {
  if (running == nullptr) return REAL(sched_yield)();
  count_poll();
  return 0;
}

}  // namespace seriatim::runtime
