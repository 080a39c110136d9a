// The race detector, against the definition: each random program is also run with a mark in place
// of each plain access, and all pairs of marks are compared.
#include <gtest/gtest.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <random>
#include <thread>

#include "seriatim/explore.hpp"

namespace seriatim {
namespace {

constexpr int thread_count = 3;
constexpr int length = 5;

struct Statement {
  enum Kind { load, store, update, fence, lock, read, write } kind;
  int cell;
  std::memory_order order;
  unsigned offset, size;  // Of a plain access.

  bool is_plain() const { return kind >= read; }
  bool conflicts_with(const Statement& other) const {
    return (kind == write || other.kind == write) && offset < other.offset + other.size &&
           other.offset < offset + size;
  }
};

struct Program {
  Statement threads[thread_count][length];

  // Later threads mostly wait for a signal, touch the bytes, and signal, so many programs have no
  // race.
  explicit Program(unsigned seed) {
    std::mt19937 random(seed);
    const auto pick = [&]<class T>(std::initializer_list<T> choices) {
      return choices.begin()[random() % choices.size()];
    };
    using enum Statement::Kind;
    using enum std::memory_order;
    for (auto& code : threads) {
      const Statement::Kind kinds[] = {pick({load, load, update, lock}), pick({fence, load, read}),
                                       pick({read, write}), pick({fence, store, write}),
                                       pick({store, update, update, lock})};
      for (int i = 0; i < length; ++i) {
        const auto strong = kinds[i] == load ? acquire : kinds[i] == store ? release : acq_rel;
        const unsigned size = pick({1U, 2U, 4U, 8U, 11U});
        code[i] = {kinds[i], random() % 4 == 0, pick({relaxed, strong, strong, seq_cst}),
                   static_cast<unsigned>(random() % (21 - size)), size};
      }
    }
  }

  void run(bool with_marks) const {
    std::atomic<int> cells[2] = {};
    std::mutex mutex;
    int turns = 0;
    alignas(8) char bytes[24] = {};
    Mark marks[thread_count][length] = {};
    const auto run_thread = [&](int id) {
      int seen = 0;
      for (int i = 0; i < length; ++i) {
        const Statement& statement = threads[id][i];
        std::atomic<int>& cell = cells[statement.cell];
        char copy[16] = {};
        if (statement.kind == Statement::load) seen = cell.load(statement.order);
        if (statement.kind == Statement::store)
          cell.store(seen == id ? id + 1 : -9, statement.order);
        if (statement.kind == Statement::update)
          seen = cell.fetch_add(i == 0 ? 0 : seen == id, statement.order);
        if (statement.kind == Statement::fence) std::atomic_thread_fence(statement.order);
        if (statement.kind == Statement::lock)
          std::lock_guard{mutex}, seen = turns += i != 0 && seen == id;
        if (!statement.is_plain() || seen != id) continue;
        if (with_marks) {
          marks[id][i] = mark("");
        } else if (statement.kind == Statement::read) {
          std::memcpy(copy, bytes + statement.offset, statement.size);
        } else {
          std::memcpy(bytes + statement.offset, copy, statement.size);
        }
      }
    };
    std::thread others[] = {std::thread(run_thread, 1), std::thread(run_thread, 2)};
    run_thread(0);
    for (std::thread& other : others) other.join();
    if (with_marks) compare(marks);
  }

  void compare(const Mark (&marks)[thread_count][length]) const {
    for (int a = 0; a < thread_count * length; ++a) {
      for (int b = 0; b < a; ++b) {
        const Mark first = marks[a / length][a % length], second = marks[b / length][b % length];
        if (first == Mark{} || second == Mark{}) continue;
        if (!threads[a / length][a % length].conflicts_with(threads[b / length][b % length]))
          continue;
        if (!happens_before(first, second) && !happens_before(second, first)) fail("data-race", "");
        if (a / length != b / length) outcome("ordered");
      }
    }
  }
};

TEST(Races, AreExactlyTheConflictsThatNothingOrders) {
  int racy = 0, ordered = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    const Program program(seed);
    const ExploreOptions options{.explains = false, .limits = {.jobs = 1}};
    const Exploration expected = explore([&] { program.run(true); }, options);
    const Exploration found = explore([&] { program.run(false); }, options);
    ASSERT_EQ(found.kind, expected.kind) << "seed " << seed;
    racy += !expected.holds();
    ordered += expected.holds() && !expected.outcomes.empty();
  }
  EXPECT_GT(racy, 40);
  EXPECT_GT(ordered, 40);
}

}  // namespace
}  // namespace seriatim
