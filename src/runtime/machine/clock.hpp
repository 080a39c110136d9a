#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/machine/layout.hpp"
#include "runtime/protocol.hpp"

// The state of virtual time, which interpose/time.cpp keeps. Times are in nanoseconds.
namespace seriatim::runtime {

// It starts in 2030, at a value that is unlikely to be anything else. Whole milliseconds later, its
// nanoseconds still do not look like a small count.
inline constexpr std::int64_t one_second = 1'000'000'000;
inline constexpr std::int64_t clock_start = 1'900'000'000 * one_second + 500'371'828;
inline constexpr std::int64_t clock_leap = 864'000 * one_second;
inline constexpr std::int64_t clock_span = 200'000'000 * one_second;

// What a thread has let the others know of the time. Each thread's form a chain, which ends at
// zero.
struct KnownTime {
  std::int64_t time;
  std::uint32_t previous;
  Position epoch;
};

// The program asks for the time. A real thread may have been held up for any while before it does.
struct Reading {
  Address pc;
  std::uint64_t site;    // The call and the depth of the stack at it, the same in every process.
  std::uint32_t number;  // Among those of its thread.
  Position after;        // The thread's last event.
  ThreadId thread;
  bool is_origin;  // Its thread has had nothing to do with time before.
  // Such a wait also ends late in another execution, which stands for a delay of this length.
  bool follows_timed_wait;
  std::int64_t covered_delay;
};

// Gives some readings a delay in place of the one that the search chose.
using TrialDelays = std::function<std::optional<std::int64_t>(const Reading&)>;

// At a site, the search chooses among no delay and those that it has learnt to matter.
inline unsigned delay_choices(std::uint64_t site, const Lessons& lessons) {
  return 1 + std::ranges::count(lessons.delays, site, &Delay::site);
}
inline std::int64_t chosen_delay(std::uint64_t site, unsigned choice, const Lessons& lessons) {
  for (const Delay& delay : lessons.delays) {
    if (choice != 0 && delay.site == site && --choice == 0) return delay.length;
  }
  return 0;
}

}  // namespace seriatim::runtime
