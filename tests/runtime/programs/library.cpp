// The standard library's threading.
#include <barrier>
#include <condition_variable>
#include <future>
#include <iostream>
#include <latch>
#include <map>
#include <mutex>
#include <semaphore>
#include <shared_mutex>

#include "cases.h"

using namespace std::chrono_literals;

// expect: holds; executions 6; outcomes abc|acb|bac|bca|cab|cba
CASE(mutex_and_containers) {
  std::mutex mutex;
  std::map<int, std::string> order;
  const auto add = [&](const char* name) {
    const std::lock_guard lock(mutex);
    order.emplace(order.size(), name);
  };
  together({[&] { add("a"); }, [&] { add("b"); }, [&] { add("c"); }});
  for (const auto& [index, name] : order) std::cout << name;
  std::cout << std::endl;
}

// expect: violated deadlock; says waits for `left` (held by thread
CASE(opposite_orders) {
  std::mutex left, right;
  const auto both = [](std::mutex& first, std::mutex& second) {
    const std::lock_guard a(first), b(second);
  };
  together({[&] { both(left, right); }, [&] { both(right, left); }});
}

// expect: holds
CASE(scoped_lock_avoids_deadlock) {
  std::mutex left, right;
  together({[&] { const std::scoped_lock lock(left, right); },
            [&] { const std::scoped_lock lock(right, left); }});
}

// expect: holds; executions 2
CASE(recursive_mutex) {
  std::recursive_mutex mutex;
  int total = 0;
  const auto add = [&] {
    const std::lock_guard outer(mutex);
    std::lock_guard{mutex}, ++total;
    ++total;
  };
  together({add, add});
  assert(total == 4);
}

// expect: holds; outcomes 0|1
CASE(timed_mutex) {
  std::timed_mutex mutex;
  together({[&] { const std::lock_guard lock(mutex); },
            [&] { printf("%d", std::unique_lock(mutex, 1s).owns_lock()); }});
}

// expect: holds; outcomes 0|1
CASE(shared_mutex) {
  std::shared_mutex mutex;
  int value = 0, seen = 0;
  together({[&] { std::lock_guard{mutex}, value = 1; },
            [&] { std::shared_lock{mutex}, seen = value; },
            [&] { std::shared_lock{mutex}, assert(value < 2); }});
  printf("%d", seen);
}

// expect: violated data-race
CASE(writing_under_a_shared_lock) {
  std::shared_mutex mutex;
  int value = 0;
  const auto add = [&] { std::shared_lock{mutex}, ++value; };
  together({add, add});
}

struct Signal {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;

  void set() {
    std::lock_guard{mutex}, ready = true;
    changed.notify_one();
  }
  void wait() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return ready; });
  }
};

// expect: holds
CASE(condition_variable) {
  Signal signal;
  together({[&] { signal.wait(); }, [&] { signal.set(); }});
}

// expect: violated deadlock; says notification on `signal.changed`
CASE(notify_one_for_two) {
  Signal signal;
  together({[&] { signal.wait(); }, [&] { signal.wait(); }, [&] { signal.set(); }});
}

// expect: violated assertion; says spuriously
// expect --no-spurious: holds
CASE(wait_without_a_loop) {
  Signal signal;
  together({[&] { signal.set(); },
            [&] {
              std::unique_lock lock(signal.mutex);
              if (!signal.ready) signal.changed.wait(lock);
              assert(signal.ready);
            }});
}

// expect: holds; outcomes 0|1
CASE(timed_wait) {
  Signal signal;
  together({[&] { signal.set(); },
            [&] {
              const auto start = std::chrono::steady_clock::now();
              std::unique_lock lock(signal.mutex);
              const bool ready = signal.changed.wait_for(lock, 1h, [&] { return signal.ready; });
              assert(ready || std::chrono::steady_clock::now() - start >= 1h);
              printf("%d", ready);
            }});
}

// expect: holds
CASE(waits_again_after_each_timeout) {
  Signal signal;
  together({[&] { signal.set(); },
            [&] {
              std::unique_lock lock(signal.mutex);
              while (!signal.ready) signal.changed.wait_for(lock, 10ms);
            }});
}

// expect: holds
CASE(polling_under_a_mutex) {
  Signal signal;
  together({[&] {
              while (std::lock_guard{signal.mutex}, !signal.ready) std::this_thread::sleep_for(1ms);
            },
            [&] { signal.set(); }});
}

// expect: violated livelock
CASE(two_poll_by_trying_for_ever) {
  Signal signal;
  std::atomic<bool> is_early{true};
  const auto poll = [&] {
    for (bool ready = false; !ready;) {
      if (!signal.mutex.try_lock()) continue;
      ready = signal.ready;
      signal.mutex.unlock();
    }
  };
  together({poll, poll, [&] { is_early = false; }, [&] { is_early ? void() : signal.set(); }});
}

// expect: violated livelock
CASE(reader_polls_while_it_keeps_a_writer_out) {
  std::shared_mutex mutex;
  bool ready = false;
  together({[&] {
              const std::shared_lock outer(mutex);
              while (std::shared_lock{mutex}, !ready) continue;
            },
            [&] { std::lock_guard{mutex}, ready = true; }});
}

// expect: violated misuse; says destroys a condition variable
CASE(condition_variable_destroyed_under_a_waiter) {
  static Signal signal;
  static bool waits = false;
  std::thread([] {
    std::unique_lock lock(signal.mutex);
    waits = true;
    signal.changed.wait(lock, [] { return false; });
  }).detach();
  while (std::lock_guard{signal.mutex}, !waits) continue;
}

// A try that fails orders nothing, and can see a lock as held after the holder's later writes.
// expect: holds; outcomes 00|01|10|11
// expect --memory-model sc: holds; outcomes 00|01|11
CASE(try_at_a_lock_that_has_been_released) {
  std::mutex mutex;
  std::atomic<bool> released{false};
  together({[&] { mutex.lock(), mutex.unlock(), released.store(true, relaxed); },
            [&] {
              const bool seen = released.load(relaxed);
              printf("%d%d", seen, std::unique_lock(mutex, std::try_to_lock).owns_lock());
            }});
}

// expect: holds; outcomes 00|01|10|11
CASE(tries_that_fail_because_of_polling) {
  std::mutex mutex;
  bool stop = false;
  together({[&] {
              while (std::lock_guard{mutex}, !stop) continue;
            },
            [&] {
              for (int i = 0; i < 2; ++i)
                printf("%d", std::unique_lock(mutex, std::try_to_lock).owns_lock());
              std::lock_guard{mutex}, stop = true;
            }});
}

// expect: holds; outcomes 0|1
CASE(polling_until_a_deadline) {
  std::atomic<bool> ready{false};
  together({[&] { ready = true; },
            [&] {
              const auto deadline = std::chrono::steady_clock::now() + 5s;
              bool seen = false;
              while (!(seen = ready) && std::chrono::steady_clock::now() < deadline) continue;
              printf("%d", seen);
            }});
}

// expect: holds; outcomes 0|1|2|3
CASE(periodic_loop) {
  std::atomic<bool> ready{false};
  together({[&] { ready = true; },
            [&] {
              const auto start = std::chrono::steady_clock::now();
              auto next = start;
              while (next < start + 30ms && !ready) std::this_thread::sleep_until(next += 10ms);
              printf("%d", static_cast<int>((next - start) / 10ms));
            }});
}

// expect: holds
CASE(stop_token) {
  std::mutex mutex;
  std::condition_variable_any changed;
  const std::jthread worker([&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    changed.wait(lock, stop, [] { return false; });
  });
}

// expect: holds; outcomes 2
CASE(call_once_after_an_exception) {
  std::once_flag flag;
  int calls = 0;
  const auto call = [&] {
    try {
      std::call_once(flag, [&] { ++calls == 1 ? throw 1 : 0; });
    } catch (int) {
    }
  };
  together({call, call, call});
  printf("%d", calls);
}

// expect: holds; outcomes made gone
CASE(local_static) {
  struct Noisy {
    int value = printf("made");
    ~Noisy() { printf(" gone"); }
  };
  const auto use = [] {
    static Noisy noisy;
    assert(noisy.value == 4);
  };
  together({use, use});
}

// expect: holds; outcomes 2
CASE(thread_locals) {
  static std::atomic<int> destroyed{0};
  struct Counter {
    int value = 5;
    ~Counter() { destroyed += value - 5; }
  };
  const auto use = [] {
    thread_local Counter counter;
    ++counter.value;
  };
  together({use, use});
  printf("%d", destroyed.load());
}

// expect: holds; outcomes 7
CASE(async) {
  printf("%d", std::async(std::launch::async, [] { return 7; }).get());
}

// expect --leaks: holds; outcomes no
CASE(exception_through_a_future) {
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  const std::jthread thread([owned = std::move(promise)]() mutable {
    owned.set_exception(std::make_exception_ptr(std::runtime_error("no")));
  });
  try {
    future.get();
  } catch (const std::exception& failure) {
    printf("%s", failure.what());
  }
}

// expect: holds; outcomes 3
CASE(value_at_thread_exit) {
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  together({[&] { promise.set_value_at_thread_exit(3); }, [&] { printf("%d", future.get()); }});
}

// expect: holds; outcomes 0|1
CASE(future_with_a_timeout) {
  std::promise<void> promise;
  const std::future<void> future = promise.get_future();
  together({[&] { promise.set_value(); },
            [&] { printf("%d", future.wait_for(1s) == std::future_status::ready); }});
}

// expect: holds; at most 30
CASE(atomic_wait) {
  std::atomic<int> flag{0};
  together({[&] { flag.wait(0, acquire); }, [&] { flag.store(1, release), flag.notify_one(); }});
}

// expect: violated deadlock
CASE(atomic_wait_with_no_notify) {
  std::atomic<bool> flag{false};
  together({[&] { flag.wait(false); }, [&] { flag = true; }});
}

// expect: holds; outcomes 0|1
CASE(semaphore_with_a_timeout) {
  std::binary_semaphore semaphore(0);
  together({[&] { semaphore.release(); }, [&] { printf("%d", semaphore.try_acquire_for(1s)); }});
}

// expect: holds; executions 1
CASE(latch) {
  std::latch latch(4);
  int values[4] = {};
  const auto arrive = [&](int i) {
    values[i] = 1;
    latch.arrive_and_wait();
    assert(values[(i + 1) % 4] == 1);
  };
  together({[&] { arrive(0); }, [&] { arrive(1); }, [&] { arrive(2); }, [&] { arrive(3); }});
}

// expect: holds; outcomes 0|1
CASE(counting_down_orders_nothing) {
  std::latch latch(2);
  std::atomic<int> x{0};
  together({[&] { printf("%d", x.load(relaxed)), latch.count_down(); },
            [&] { latch.count_down(), x.store(1, relaxed); }});
}

// expect: holds; at most 99; outcomes 0|1
CASE(latch_that_is_polled) {
  std::latch latch(1);
  together({[&] { latch.count_down(); }, [&] { printf("%d", latch.try_wait()), latch.wait(); }});
}

// expect: violated deadlock
CASE(latch_that_is_short_of_one) {
  std::latch latch(2);
  together({[&] { latch.arrive_and_wait(); }});
}

// expect: holds; executions 1
CASE(barrier) {
  std::barrier barrier(3);
  int value = 0;
  const auto rounds = [&](int me) {
    for (int round = 0; round < 3; ++round) {
      if (round == me) ++value;
      barrier.arrive_and_wait();
    }
    assert(value == 3);
  };
  together({[&] { rounds(0); }, [&] { rounds(1); }, [&] { rounds(2); }});
}

// expect: holds; at most 99; outcomes 1
CASE(barrier_with_a_completion) {
  int phases = 0;
  std::barrier barrier(2, [&]() noexcept { ++phases; });
  const auto arrive = [&] { barrier.arrive_and_wait(); };
  together({arrive, arrive});
  printf("%d", phases);
}
