// The memory model, through real atomics, and loops.
#include <cstdint>
#include <memory>
#include <mutex>

#include "cases.h"

static void store_buffering_with(std::memory_order order, bool fences) {
  std::atomic<int> x{0}, y{0};
  int a = 0, b = 0;
  const auto side = [&](std::atomic<int>& mine, std::atomic<int>& other) {
    mine.store(1, order);
    if (fences) std::atomic_thread_fence(seq_cst);
    return other.load(order);
  };
  together({[&] { a = side(x, y); }, [&] { b = side(y, x); }});
  printf("%d%d", a, b);
}

// expect: holds; executions 4; outcomes 00|01|10|11
// expect --memory-model sc: holds; executions 3; outcomes 01|10|11
CASE(store_buffering) { store_buffering_with(relaxed, false); }
// expect: holds; outcomes 01|10|11
CASE(store_buffering_seq_cst) { store_buffering_with(seq_cst, false); }
// expect: holds; outcomes 01|10|11
CASE(store_buffering_fenced) { store_buffering_with(relaxed, true); }

// expect: violated assertion; says it saw its initial 0; says release on the store at atomics.cpp
// expect --memory-model sc: holds
// expect --samples 2000: violated assertion
// expect --preemptions 1: violated assertion
// expect --preemptions 0: unknown bounded
CASE(stale_read) {
  static std::atomic<int> data{0}, ready{0};
  together({[] {
              data.store(1, relaxed);
              ready.store(1, relaxed);
            },
            [] { assert(ready.load(acquire) == 0 || data.load(relaxed) == 1); }});
}

// expect: holds; executions 2
// expect --samples 100: unknown bounded
CASE(fences_publish) {
  int data = 0;
  std::atomic<bool> ready{false};
  together({[&] {
              data = 1;
              std::atomic_thread_fence(release);
              ready.store(true, relaxed);
            },
            [&] {
              if (!ready.load(relaxed)) return;
              std::atomic_thread_fence(acquire);
              assert(data == 1);
            }});
}

// expect: holds
CASE(update_extends_release_sequence) {
  int data = 0;
  std::atomic<int> flag{0};
  together({[&] {
              data = 1;
              flag.store(1, release);
            },
            [&] { flag.fetch_add(10, relaxed); },
            [&] { assert(flag.load(acquire) != 11 || data == 1); }});
}

// expect: holds; outcomes 0|1
// expect --no-spurious: holds; outcomes 1
CASE(weak_compare_exchange) {
  std::atomic<int> x{0};
  int expected = 0;
  printf("%d", x.compare_exchange_weak(expected, 1));
}

// expect: holds; outcomes 2
CASE(retry_loop) {
  std::atomic<int> x{0};
  const auto add = [&] {
    for (int seen = x.load(relaxed); !x.compare_exchange_weak(seen, seen + 1);) continue;
  };
  together({add, add});
  printf("%d", x.load());
}

// expect: holds; executions 8
CASE(every_size) {
  std::atomic<std::uint8_t> byte{255};
  std::atomic<std::int16_t> half{-1};
  alignas(8) double plain = 0.5;
  const auto add = [&] {
    ++byte;
    half.fetch_sub(1);
    std::atomic_ref(plain).store(1.5);
  };
  together({add, add});
  assert(byte == 1 && half == -3 && plain == 1.5);
}

template <int words>
static void exchange_struct() {
  struct alignas(words == 2 ? 16 : 8) Wide {
    long word[words];
  };
  std::atomic<Wide> wide{Wide{}};
  const auto add = [&] {
    Wide seen = wide.load(), next;
    do {
      for (int i = 0; i < words; ++i) next.word[i] = seen.word[i] + 1;
    } while (!wide.compare_exchange_weak(seen, next));
  };
  together({add, add});
  printf("%ld%ld", wide.exchange({}).word[0], wide.load().word[words - 1]);
}
// expect: holds
CASE(sixteen_bytes) { exchange_struct<2>(); }
// expect: holds
CASE(too_wide_for_an_instruction) { exchange_struct<3>(); }

// expect: unknown unsupported; says different sizes
CASE(mixed_sizes) {
  alignas(8) static std::uint32_t halves[2];
  together({[] { __atomic_store_n(&halves[1], 1, __ATOMIC_RELAXED); },
            [] { __atomic_load_n(reinterpret_cast<std::uint64_t*>(halves), __ATOMIC_RELAXED); }});
}

// expect: unknown unsupported; says not instrumented
CASE(inline_assembly) {
  static int counter;
  const auto add = [] { asm volatile("lock incl %0" : "+m"(counter)); };
  together({add, add});
}

[[gnu::noinline]] static int swap_in_assembly(int& word) {
  int value = 1;
  asm volatile("xchgl %0, %1" : "+r"(value), "+m"(word));
  return value;
}
// expect: unknown unsupported
CASE(inline_assembly_first_run_alone) {
  static int word;
  std::atomic<int> x{0};
  int expected = 1;
  x.compare_exchange_weak(expected, 2);
  const auto add = [] { swap_in_assembly(word); };
  add();
  together({add, add});
}

// expect: violated data-race
CASE(hidden_from_thread_sanitizer) {
  static int shared;
  const auto write = []() __attribute__((no_sanitize("thread"))) { ++shared; };
  together({write, write});
  KEEP(&shared);
}

// expect --leaks: holds
CASE(shared_pointers) {
  auto owner = std::make_shared<int>(1);
  std::weak_ptr<int> watcher = owner;
  together({[&] { owner.reset(); },
            [&] {
              if (const auto copy = watcher.lock()) assert(*copy == 1);
            }});
}

// expect: holds; outcomes 3
CASE(spin_lock_with_back_off) {
  std::atomic_flag held;
  int total = 0;
  const auto add = [&] {
    for (int pause = 1; held.test_and_set(acquire); pause = pause < 4 ? 2 * pause : 4)
      std::this_thread::yield();
    ++total;
    held.clear(release);
  };
  together({add, add});
  add();
  printf("%d", total);
}

// expect: holds; outcomes 0|1|2|3
CASE(bounded_retries) {
  std::atomic<bool> ready{false};
  int tries = 0;
  together({[&] { ready = true; },
            [&] {
              int mine = 0;
              while (mine < 3 && !ready) ++mine;
              tries = mine;
            }});
  printf("%d", tries);
}

// expect: holds; outcomes 0|1
CASE(spin_that_writes_what_only_another_thread_reads) {
  static std::atomic<bool> go{false}, seen{false};
  static std::atomic<int*> report{nullptr};
  together({[] {
              int waited = 0;
              while (!go) waited = 1;
              report = &waited;
              while (!seen) continue;
            },
            [] {
              go = true;
              while (report == nullptr) continue;
              printf("%d", *report);
              seen = true;
            }});
}

// expect: holds; outcomes 0|1|2
CASE(counter_beside_a_time) {
  std::atomic<bool> ready{false};
  together({[&] { ready = true; },
            [&] {
              struct {
                time_t since;
                long tries;
              } waiting = {time(nullptr), 0};
              KEEP(&waiting);
              while (waiting.tries < 2 && !ready) ++waiting.tries;
              printf("%ld", waiting.tries);
            }});
}

// expect: violated livelock; says loops for ever on `first`
CASE(each_waits_for_the_other) {
  static std::atomic<bool> first{false}, second{false};
  const auto wait_then_set = [](std::atomic<bool>& awaited, std::atomic<bool>& mine) {
    while (!awaited) continue;
    mine = true;
  };
  together({[&] { wait_then_set(first, second); }, [&] { wait_then_set(second, first); }});
}

// expect --loop-limit 50: unknown unbounded-loop; says while (!ready)
CASE(counting_spin) {
  std::atomic<bool> ready{false};
  together({[&] { ready = true; },
            [&] {
              long spins = 0;
              while (!ready) ++spins;
              printf("%ld", spins);
            }});
}

// expect --loop-limit 300: violated assertion
CASE(works_until_told_to_stop) {
  std::atomic<bool> stop{false};
  std::atomic<int> done{0};
  together({[&] {
              while (!stop) ++done;
            },
            [&] { stop = true; }});
  assert(done != 2);
}

// expect --loop-limit 50: holds; executions 101
CASE(long_loops_that_do_end) {
  static std::atomic<int> cells[100];
  std::mutex mutex;
  int total = 0;
  const auto add = [&] { std::lock_guard{mutex}, ++total; };
  together({add, [&] {
              for (const auto& cell : cells) cell.load();
              for (int i = 0; i < 100; ++i) add();
            }});
  assert(total == 101);
}

// expect: holds; at most 2
CASE(printing_while_spinning) {
  std::atomic<bool> ready{false};
  together({[&] {
              while (!ready) putchar('.');
            },
            [&] { ready = true; }});
}

// expect: violated data-race
// expect --suppress polled: holds
CASE(volatile_spin) {
  static volatile bool polled = false;
  together({[] { polled = true; },
            [] {
              while (!polled) continue;
            }});
}

// expect --suppress tally: holds; outcomes 1|2
// expect --suppress unrelated: violated data-race; says data race on `tally`
CASE(suppressed_race) {
  static int tally;
  const auto add = [] { ++tally; };
  together({add, add});
  printf("%d", tally);
}
