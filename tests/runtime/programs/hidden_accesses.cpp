// Races in which one side is not instrumented: it is in libc or libstdc++, or the compiler made it.
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <memory_resource>
#include <set>
#include <sstream>

#include "cases.h"

static char text[16] = "12 34";
static void change(int index) { text[index] = '5'; }

// expect: violated data-race
CASE(printing_with_a_format) {
  together({[] { change(4); }, [] { printf("%d%% %*.1f %Lf %-3s", 1, 2, 3.0, 4.0L, text); }});
}

// expect: holds; outcomes 12 3 12
CASE(printing_only_a_part) {
  together({[] { change(4); }, [] { printf("%.4s %.*s", text, 2, text); }});
}

// expect: holds; outcomes b a
CASE(printing_numbered_arguments) {
  together({[] { printf("%2$s %1$s", "a", "b"); }});
}

// expect: violated data-race; says `number`
CASE(scanning_into_a_variable) {
  static long number;
  char word[8];
  together({[&] { sscanf("x ab 7", "%*c %7[^ ] %ld", word, &number); }, [] { KEEP(number); }});
}

// expect: holds; outcomes 1 2
CASE(scanning_into_neighbours) {
  static short numbers[2];
  together({[] { sscanf("1", "%hd %hd", &numbers[0], &numbers[1]); }, [] { numbers[1] = 2; }});
  printf("%d %d", numbers[0], numbers[1]);
}

// expect: violated data-race
CASE(parsing_a_number) {
  together({[] { change(1); }, [] { KEEP(atoi(text)); }});
}

// expect: holds; outcomes 12 12
CASE(parsing_stops_short) {
  together({[] { change(4); }, [] { printf("%d %g", atoi(text), strtod(text, nullptr)); }});
}

// expect: violated data-race
CASE(searching_a_text) {
  together({[] { change(1); }, [] { KEEP(strstr(text, "34")); }});
}

// expect: violated data-race
CASE(cutting_a_text_into_tokens) {
  char* rest = nullptr;
  together({[&] { strtok_r(text, " ", &rest); }, [] { KEEP(text[2]); }});
}

// expect: violated data-race
CASE(date_in_the_shared_buffer) {
  const auto year = [] {
    const time_t start = 0;
    KEEP(gmtime(&start)->tm_year);
  };
  together({year, year});
}

// expect: violated data-race
CASE(time_into_a_shared_variable) {
  static timespec last;
  const auto note = [] { clock_gettime(CLOCK_MONOTONIC, &last); };
  together({note, note});
}

// expect: violated data-race
CASE(shared_stream) {
  std::ostringstream log;
  together({[&] { log << 1; }, [&] { log << 'x'; }});
}

// expect: holds
CASE(standard_streams) {
  const auto print = [] { std::cout << 1, std::cerr << 'x', std::clog << "y" << std::endl; };
  together({print, print});
}

// expect: violated data-race
CASE(extracting_into_a_variable) {
  double number = 0;
  together({[&] { std::istringstream("1") >> number; }, [&] { printf("%g", number); }});
}

// expect: violated assertion
CASE(loop_that_only_advances_a_stream) {
  static std::istringstream script("1 1 1 1 2");
  std::atomic<bool> stop{false};
  together({[&] {
              for (int command = 0; !stop && script >> command;) assert(command != 2);
            },
            [&] { stop = true; }});
}

// expect: violated assertion
CASE(loop_that_only_sets_errno) {
  std::atomic<bool> stop{false};
  together({[&] {
              while (!stop) strtol("99999999999999999999", nullptr, 10);
              assert(errno == 0);
            },
            [&] { stop = true; }});
}

// expect: violated data-race
CASE(hashing_a_text) {
  together({[] { change(1); }, [] { KEEP(std::hash<std::string_view>()({text, 5})); }});
}

// expect: violated data-race
CASE(walking_a_set_that_grows) {
  std::set<int> set = {1, 2, 4};
  const auto first = set.begin();
  together({[&] { set.insert(3); }, [&] { KEEP(&*std::next(first, 2)); }});
}

// expect: violated data-race
CASE(shared_pool) {
  std::pmr::unsynchronized_pool_resource pool;
  KEEP(pool.allocate(1, 1));
  const auto allocate = [&] { KEEP(std::pmr::polymorphic_allocator<char>(&pool).allocate(1)); };
  together({allocate, allocate});
}

// expect: violated data-race
CASE(join_beside_a_look_at_the_thread) {
  std::thread thread([] {});
  together({[&] { thread.join(); }, [&] { KEEP(thread.joinable()); }});
}

static int counts[64];
[[gnu::target("avx2")]] static void count_all() {
  for (int& count : counts) ++count;
}
// expect: violated data-race
CASE(loop_that_could_be_vectorised) {
  together({[] { __builtin_cpu_supports("avx2") ? count_all() : void(++counts[40]); },
            [] { KEEP(counts[40]); }});
}
