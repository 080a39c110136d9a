// Each kind of finding, and what must not be mistaken for one.
#include <err.h>
#include <unistd.h>
#include <x86intrin.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <random>
#include <stdexcept>

#include "cases.h"

// expect: violated assertion; says This execution printed:; says saw 0
CASE(output_of_the_failing_run) {
  std::atomic<int> x{0};
  together({[&] { x = 1; },
            [&] {
              const int seen = x;
              printf("saw %d\n", seen);
              assert(seen == 1);
            }});
}

struct Account {
  long id = 0;
  int balances[4] = {};
};

// expect: violated data-race; says data race on `account.balances[2]`
CASE(race_on_a_member) {
  Account account;
  const auto add = [&] { ++account.balances[2]; };
  together({add, add});
}

// expect: violated data-race; says data race on `Account#1.id`
CASE(race_on_the_heap) {
  static Account* account;
  account = new Account;
  KEEP(&account);
  const auto add = [] { ++account->id; };
  together({add, add});
}

// expect: violated data-race
CASE(race_in_a_copy) {
  int from[3] = {1, 2, 3}, to[3] = {};
  together({[&] { std::copy(from, from + 3, to); }, [&] { from[1] = 5; }});
}

// expect: violated data-race
CASE(search_of_a_map_before_an_insertion) {
  std::map<int, int> map = {{1, 1}};
  together({[&] { printf("%zu", map.count(2)); }, [&] { map[2] = 2; }});
}

// expect: violated data-race
CASE(look_at_a_list_before_an_insertion) {
  std::list<int> list = {1};
  together({[&] { printf("%d", list.front()); }, [&] { list.push_front(2); }});
}

// expect: holds; outcomes 5 3 2 1 4
CASE(lists_still_work) {
  std::list<int> list = {3, 1, 2}, other = {4, 5}, empty;
  list.sort();
  list.reverse();
  list.swap(other);
  list.swap(empty);
  empty.reverse();
  empty.splice(std::next(empty.begin()), other);
  for (const int& value : empty) printf(&value == &empty.front() ? "%d" : " %d", value);
}

// expect: violated data-race
CASE(result_of_a_call) {
  static std::chrono::steady_clock::time_point last;
  const auto note = [] { last = std::chrono::steady_clock::now(); };
  together({note, note});
  KEEP(&last);
}

// expect: violated data-race
CASE(printing_a_text_that_changes) {
  char text[] = "text";
  together({[&] { fwrite(text, 1, 4, stdout); }, [&] { sprintf(text, "%d", 5); }});
}

// expect: holds
CASE(neighbouring_bytes) {
  char bytes[2] = {};
  together({[&] { bytes[0] = 1; }, [&] { bytes[1] = 1; }});
}

// expect: violated use-after-free
CASE(freed_while_in_use) {
  std::atomic<int*> shared{new int(1)};
  together({[&] {
              if (const int* value = shared.load()) printf("%d", *value);
            },
            [&] { delete shared.exchange(nullptr); }});
}

// expect: violated use-after-free; says after it was freed
CASE(large_block_used_after_free) {
  char* volatile block = new char[100'000];
  together({[&] { delete[] block; }});
  block[50'000] = 1;
}

// expect: violated use-after-free; says on the stack of thread 1
CASE(stack_of_an_ended_thread) {
  std::atomic<int*> shared{nullptr};
  together({[&] {
              int local = 1;
              shared = &local;
            },
            [&] {
              if (const int* value = shared) printf("%d", *value);
            }});
}

static void* read_first(void* values) { return static_cast<void**>(values)[0]; }
[[gnu::noinline]] static pthread_t start_with_a_local() {
  void* values[8] = {};
  pthread_t thread;
  pthread_create(&thread, nullptr, read_first, values);
  return thread;
}
// expect: violated use-after-free; says whose function may have returned
CASE(local_of_a_function_that_has_returned) { pthread_join(start_with_a_local(), nullptr); }

// expect: violated double-free
CASE(freed_twice) {
  std::atomic<int*> shared{new int(1)};
  together({[&] { delete shared.load(); }});
  delete shared.load();
}

// expect: holds
// expect --leaks: violated leak; says new Account
CASE(lost_pointer) {
  static std::atomic<Account*> shared{nullptr};
  const auto make = [] {
    if (shared == nullptr) shared = new Account;
  };
  together({make, make});
}

// expect: violated crash; says null
CASE(null_pointer) {
  int value = 0;
  std::atomic<int*> shared{nullptr};
  together({[&] { shared = &value; }, [&] { *shared.load() = 1; }});
}

[[gnu::noinline]] static int descend(int depth) {
  char frame[1000];
  KEEP(frame);
  return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}
// expect: violated crash; says overflows its stack
CASE(endless_recursion) {
  together({[] { printf("%d", descend(0)); }});
}

// expect: violated exception; says throws std::runtime_error, and nothing catches it: bad
CASE(uncaught_exception) {
  together({[] { throw std::runtime_error("bad"); }});
}

// expect: violated misuse
CASE(thread_never_joined) {
  const std::thread thread([] {});
}

// expect: violated misuse; says does not hold
CASE(unlock_by_another_thread) {
  std::mutex mutex;
  mutex.lock();
  together({[&] { mutex.unlock(); }});
}

// expect: violated assertion; says with the status 3
CASE(failing_exit_status) {
  together({[] { std::exit(3); }});
}

// expect: holds
CASE(thread_blocked_at_exit) {
  static std::mutex mutex;
  mutex.lock();
  std::thread([] { mutex.lock(); }).detach();
}

// expect: violated
CASE(thread_uses_a_destroyed_static) {
  static const std::string text(100, 'x');
  std::thread([] { putchar(text[50]); }).detach();
}

// expect: violated
CASE(static_made_as_main_returns) {
  std::thread([] {
    static const std::string text(100, 'x');
    putchar(text[50]);
  }).detach();
}

// expect: holds
CASE(static_made_and_left_as_main_returns) {
  std::thread([] { static const std::string text(100, 'x'); }).detach();
}

// expect: violated assertion; says with the status 4; says too late
CASE(exit_from_inside_the_c_library) {
  std::atomic<int> x{0};
  together({[&] { x = 1; }, [&] { x == 1 ? void() : errx(4, "too late"); }});
}

// expect: holds; executions 6
CASE(successful_exits_from_inside_the_c_library) {
  static std::atomic<int> x{0};
  for (int i = 0; i < 2; ++i) std::thread([] { ++x; }).detach();
  ++x;
  errx(0, "done");
}

// expect: unknown unsupported; says calls read
CASE(blocking_call) {
  together({[] {
    char byte = 0;
    printf("%zd", read(STDIN_FILENO, &byte, 1));
  }});
}

// expect: unknown nondeterministic; says std::random_device
CASE(random_device) { printf("%u", std::random_device()()); }

// expect: unknown nondeterministic
CASE(cycle_counter) {
  std::atomic<unsigned> x{0};
  together({[&] { x = __rdtsc(); }});
}

// expect --timeout 1: unknown unbounded-loop; says for (;;)
CASE(endless_loop) {
  together({[] {
    for (;;) KEEP(0);
  }});
}

// expect: unknown unbounded-loop
CASE(endless_sleep) {
  together({[] {
    while (true) sleep(1);
  }});
}

// expect --memory 100M: unknown; says memory
CASE(endless_allocation) {
  together({[] {
    while (true) KEEP(new Account);
  }});
}
