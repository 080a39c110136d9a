// Virtual time. Each thread has a clock, which sleeps and timeouts move on. A reading is later than
// every reading that happens before it, and depends on nothing else, so the schedule stays free.
// Where it matters that a thread may be held up, the search chooses a delay; see
// session/delays.cpp.
#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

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
  SharedState& shared = machine->shared;
  std::vector<KnownTime>& times = machine->known_times;
  times.resize(shared.known_times + 1);
  thread.clock = std::max({thread.clock, time, clock_start});
  if (thread.id == observer) return thread.clock;
  for (ThreadSet rest = machine->graph.threads(); rest != 0; rest = without_first(rest)) {
    const ThreadId other = first_of(rest);
    std::uint32_t at = shared.threads[other].known_time;
    while (at != 0 && !machine->has_seen(thread.id, other, times[at].epoch))
      at = times[at].previous;
    thread.clock = std::max(thread.clock, times[at].time);
  }
  // Within an epoch only the last time matters, and within a step no checkpoint needs the others.
  std::uint32_t& latest = shared.threads[thread.id].known_time;
  const Position epoch = machine->epoch_of(thread.id);
  const bool replaces = latest != 0 && times[latest].epoch == epoch;
  const KnownTime known{thread.clock, replaces ? times[latest].previous : latest, epoch};
  static std::uint64_t step = 0;
  if (std::exchange(step, machine->steps()) == machine->steps()) times.pop_back();
  latest = shared.known_times = times.size();
  times.push_back(known);
  return thread.clock;
}

// So that a loop which keeps such fractions is seen to repeat itself; see fingerprint.cpp.
void note_fraction(const timespec& time) {
  running->uses_clock = true;
  if (running->fractions[0] == time.tv_nsec) return;
  std::shift_right(std::begin(running->fractions), std::end(running->fractions), 1);
  running->fractions[0] = time.tv_nsec;
}

// A loop that only watches the clock needs no more than its first few readings looked into.
bool is_watching(const Reading& reading) {
  constexpr int few = 3;
  int repeats = 0;
  for (const Reading& earlier : std::views::reverse(machine->readings)) {
    if (earlier.thread != reading.thread || earlier.after != reading.after) break;
    repeats += earlier.site == reading.site;
  }
  return repeats >= few;
}

struct Holdup {
  std::uint64_t site;
  std::optional<std::int64_t> trial;
};

[[gnu::noinline]] Holdup note_reading(Address pc) {
  Thread& thread = *running;
  const std::int64_t deadline = std::exchange(thread.last_deadline, 0);
  if (machine->is_direct()) return {};
  const Address depth = thread_address(thread.id) - address_of(__builtin_frame_address(0));
  const Reading reading{pc,
                        depth * page_size + pc % page_size,
                        thread.readings++,
                        machine->graph.last(thread.id),
                        thread.id,
                        machine->shared.threads[thread.id].known_time == 0,
                        deadline != 0,
                        std::max<std::int64_t>(deadline - advance_to(0), 0)};
  machine->readings.resize(machine->shared.readings);
  if (is_watching(reading)) return {};
  machine->readings.push_back(reading);
  ++machine->shared.readings;
  return {reading.site, machine->trial_delays ? machine->trial_delays(reading) : std::nullopt};
}

// What our calls have left below the stack pointer would show in the gaps of the program's next
// frames, and keep a loop's state from repeating.
[[gnu::noinline]] void wipe_stack() {
  char used[1024];
  explicit_bzero(used, sizeof used);
}

// How long the running thread is held up before it reads the clock.
std::int64_t delay_before_reading(Address pc) {
  const auto [site, trial] = note_reading(pc);
  wipe_stack();
  const unsigned choices = delay_choices(site, machine->lessons);
  const unsigned chosen = choices == 1 ? 0 : choose(choices, Role::delay_choice, pc, site);
  return trial.value_or(chosen_delay(site, chosen, machine->lessons));
}

timespec now(Address pc) {
  const std::int64_t delay = delay_before_reading(pc);
  running->history |= trait::after_clock;
  // Time speeds up for a thread that does nothing but watch it.
  const std::int64_t tick = std::int64_t{1} << std::min(count_poll() / 16, 36U);
  const timespec time = timespec_of(advance_to(advance_to(0) + tick + delay));
  // No deadline could come any more.
  if (delay != 0 && !can_expire(&time)) stop(Kind::cut);
  note_fraction(time);
  wipe_stack();
  return time;
}

// As the C++ library's clocks give it.
std::int64_t nanoseconds_on(clockid_t clock, Address pc) {
  timespec time;
  running != nullptr ? void(time = now(pc)) : void(clock_gettime(clock, &time));
  return time.tv_sec * one_second + time.tv_nsec;
}

template <class T>
void give(T* place, const T& value, Address pc) {
  if (is_program(pc)) note_write(place, sizeof value, pc);
  *place = value;
}

void sleep_for(const timespec& duration) {
  count_poll();
  time_out(deadline_after(duration));
}

}  // namespace

bool can_expire(const timespec* deadline) {
  if (deadline == nullptr) return false;
  note_fraction(*deadline);
  return nanoseconds_of(*deadline) < clock_start + clock_span;
}

bool is_malformed(const timespec* deadline) {
  if (deadline == nullptr || (deadline->tv_nsec >= 0 && deadline->tv_nsec < one_second))
    return false;
  // The program may try again and again.
  count_poll();
  return true;
}

void time_out(const timespec& deadline) {
  note_fraction(deadline);
  advance_to(nanoseconds_of(deadline));
  wipe_stack();
}

void note_timed_wait(const timespec& deadline) {
  running->last_deadline = nanoseconds_of(deadline);
}

timespec deadline_after(const timespec& duration) {
  return timespec_of(advance_to(0) + nanoseconds_of(duration));
}

EXPORTED int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (running == nullptr) return REAL(clock_gettime)(clock, time);
  give(time, now(CALLER), CALLER);
  return 0;
}

// These would reach `clock_gettime` from one place, whoever called them.
EXPORTED std::int64_t steady_now() asm("_ZNSt6chrono3_V212steady_clock3nowEv");
std::int64_t steady_now() { return nanoseconds_on(CLOCK_MONOTONIC, CALLER); }
EXPORTED std::int64_t system_now() asm("_ZNSt6chrono3_V212system_clock3nowEv");
std::int64_t system_now() { return nanoseconds_on(CLOCK_REALTIME, CALLER); }

EXPORTED int timespec_get(timespec* time, int base) noexcept {
  if (running == nullptr) return REAL(timespec_get)(time, base);
  give(time, now(CALLER), CALLER);
  return base;
}

EXPORTED int gettimeofday(timeval* time, void* zone) noexcept {
  if (running == nullptr) return REAL(gettimeofday)(time, zone);
  const timespec exact = now(CALLER);
  give(time, {exact.tv_sec, exact.tv_nsec / 1000}, CALLER);
  return 0;
}

EXPORTED time_t time(time_t* copy) noexcept {
  if (running == nullptr) return REAL(time)(copy);
  const time_t seconds = now(CALLER).tv_sec;
  if (copy != nullptr) give(copy, seconds, CALLER);
  return seconds;
}

EXPORTED clock_t clock() noexcept {
  return running != nullptr ? nanoseconds_of(now(CALLER)) / 1000 : REAL(clock)();
}

EXPORTED int nanosleep(const timespec* duration, timespec* left) {
  if (running == nullptr) return REAL(nanosleep)(duration, left);
  sleep_for(*duration);
  return 0;
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (running == nullptr) return REAL(clock_nanosleep)(clock, flags, time, left);
  flags& TIMER_ABSTIME ? time_out(*time) : sleep_for(*time);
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
