// Programs whose course depends on the time, and others that only look at it.
#include <sys/time.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <string>

#include "cases.h"

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

static std::atomic<bool> ready{false};
static void announce() { ready = true; }
static void beside_an_announcer(Task task) {
  together({[] { announce(); }, task});
}

// expect: violated assertion; says is held up for 1.01 s, then reads the clock
CASE(between_two_deadlines) {
  beside_an_announcer([] {
    const auto start = Clock::now();
    bool warned = false;
    while (!ready) {
      const auto now = Clock::now();
      if (now > start + 10s) break;
      if (now > start + 1s) warned = true;
    }
    assert(!warned);
  });
}

// expect: violated assertion
CASE(stages_that_need_different_delays) {
  beside_an_announcer([] {
    const auto start = Clock::now();
    int stage = 0;
    while (!ready) {
      const auto now = Clock::now();
      if (now > start + 60s) break;
      if (stage == 0 && now > start + 1s && now < start + 2s) stage = 1;
      if (stage == 1 && now > start + 10s && now < start + 20s) stage = 2;
    }
    assert(stage != 2);
  });
}

// expect: holds; at most 200
CASE(loop_that_keeps_the_elapsed_seconds) {
  beside_an_announcer([] {
    const time_t start = time(nullptr);
    for (time_t spent = 0; !ready && spent < 30; spent = time(nullptr) - start) usleep(100);
  });
}

// expect: holds; outcomes 0|1|2
CASE(deadlines_close_together) {
  beside_an_announcer([] {
    const auto start = Clock::now();
    const auto spent = Clock::now() - start;
    if (spent > 1300ms) ready = true;
    if (spent > 1301ms) ready = true;
    printf("%d", (spent > 1300ms) + (spent > 1301ms));
  });
}

// expect: violated assertion; says is held up for 101 ms
CASE(elapsed_time) {
  const auto start = Clock::now();
  beside_an_announcer([] {});
  assert(Clock::now() - start < 100ms);
}

// expect: violated assertion
CASE(window_with_the_same_on_both_sides) {
  const time_t start = time(nullptr);
  beside_an_announcer([] {});
  const time_t spent = time(nullptr) - start;
  assert(spent < 30 || spent > 45);
}

// expect: holds; executions 1
CASE(timing_that_decides_nothing) {
  const auto start = Clock::now();
  together({[&] {
    std::this_thread::sleep_for(5ms);
    assert(Clock::now() - start >= 5ms);
  }});
  printf("%f", std::chrono::duration<double>(Clock::now() - start).count());
}

// expect: violated data-race
CASE(both_find_that_a_copy_is_old) {
  const auto expiry = Clock::now() + 1min;
  int copy = 0;
  const auto use = [&] {
    if (Clock::now() > expiry) ++copy;
  };
  together({use, [&] { use(); }});
}

// expect: violated
CASE(lease_runs_out_while_it_is_used) {
  std::mutex mutex;
  Clock::time_point expiry;
  std::atomic<int> holders{0};
  const auto hold = [&] {
    const auto now = Clock::now();
    if (const std::lock_guard lock(mutex); now < expiry) {
      return;
    } else {
      expiry = now + 30s;
    }
    const int others = holders++;
    assert(others == 0);
    --holders;
  };
  together({hold, hold});
}

// expect: violated assertion
CASE(several_slow_rounds) {
  beside_an_announcer([] {
    int slow = 0;
    for (int round = 0; round < 3; ++round) {
      const auto start = Clock::now();
      slow += Clock::now() - start > 1s;
    }
    assert(slow < 3);
  });
}

// expect: violated assertion
CASE(many_short_timeouts_before_a_deadline) {
  std::mutex mutex;
  std::condition_variable never;
  std::unique_lock lock(mutex);
  const auto deadline = Clock::now() + 55ms;
  int rounds = 0;
  for (; Clock::now() < deadline; ++rounds) never.wait_for(lock, 10ms, [] { return false; });
  assert(rounds < 6);
}

// expect: holds; at most 20; outcomes 0|1
CASE(polling_with_sleeps) {
  beside_an_announcer([] {
    const auto deadline = Clock::now() + 5s;
    bool seen = false;
    while (!(seen = ready) && Clock::now() < deadline) usleep(1000);
    printf("%d", seen);
  });
}

// expect: holds; at most 60; outcomes 0|1
CASE(polling_that_counts) {
  beside_an_announcer([] {
    const auto deadline = Clock::now() + 100ms;
    int polls = 0;
    for (; !ready && Clock::now() < deadline; ++polls) usleep(10'000);
    assert(polls <= 10);
    printf("%d", polls == 10);
  });
}

// expect: holds
CASE(short_waits_until_a_deadline) {
  std::mutex mutex;
  std::condition_variable changed;
  bool done = false;
  together({[&] { std::lock_guard{mutex}, done = true, changed.notify_one(); },
            [&] {
              const auto deadline = Clock::now() + 2s;
              std::unique_lock lock(mutex);
              while (!done && Clock::now() < deadline) changed.wait_for(lock, 1ms);
            }});
}

// expect: holds
CASE(timed_waits_in_posix) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  bool done = false;
  together({[&] { pthread_mutex_lock(&mutex), done = true, pthread_mutex_unlock(&mutex); },
            [&] {
              pthread_mutex_lock(&mutex);
              while (!done) {
                timespec deadline;
                clock_gettime(CLOCK_REALTIME, &deadline);
                deadline.tv_nsec += 30'000'000;
                if (deadline.tv_nsec >= 1'000'000'000)
                  deadline.tv_nsec -= 1'000'000'000, ++deadline.tv_sec;
                pthread_cond_timedwait(&changed, &mutex, &deadline);
              }
              pthread_mutex_unlock(&mutex);
            }});
}

// expect: violated assertion
CASE(deadline_whose_nanoseconds_overflow) {
  together({[] {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 1'000'000;
    pthread_mutex_lock(&mutex);
    assert(pthread_cond_timedwait(&never, &mutex, &deadline) != EINVAL);
  }});
}

// expect: holds; executions 1
CASE(busy_wait) {
  together({[] {
    for (const auto end = Clock::now() + 2ms; Clock::now() < end;) continue;
  }});
}

// expect: violated livelock
CASE(watching_the_clock_for_ever) {
  together({[] {
    const auto late = Clock::now() + 1s;
    while (!ready) {
      if (Clock::now() > late) std::atomic_thread_fence(acquire);
    }
  }});
}

// expect: unknown limit; says in more ways than were tried
CASE(slot_chosen_by_the_time) {
  static std::atomic<int> slots[1000];
  together({[] { ++slots[time(nullptr) % 1000]; }});
}
