#include <atomic>
#include <barrier>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "seriatim/explore_gtest.hpp"
#include "support/support.hpp"

namespace seriatim {
namespace {

using testing::contains;
constexpr auto relaxed = std::memory_order_relaxed;

std::set<std::string> texts_of(const Exploration& result) {
  std::set<std::string> texts;
  for (const auto& [text, count] : result.outcomes) texts.insert(text);
  return texts;
}

void lose_an_update() {
  std::atomic<int> counter{0};
  std::thread other([&] { counter = counter + 1; });
  counter = counter + 1;
  other.join();
  EXPECT_EQ(counter, 2) << "an update was lost";
}

TEST(Explore, ReportsAFailedExpectationWithoutFailingTheCaller) {
  const Exploration result = explore_expectations(lose_an_update);
  EXPECT_EQ(result.kind, "assertion");
  EXPECT_TRUE(contains(result.text, "an update was lost"));
  EXPECT_TRUE(contains(result.text, "EXPECT_EQ(counter, 2)"));
  EXPECT_TRUE(contains(result.text, "counter.store(1)"));
  EXPECT_FALSE(always_passes(lose_an_update));

  const Exploration again = explore_expectations(lose_an_update, {.replay = result.replay});
  EXPECT_EQ(again.kind, "assertion");
  EXPECT_EQ(again.executions, 0U);
  EXPECT_EQ(explore_expectations(lose_an_update, {.explains = false}).kind, "assertion");
}

SERIATIM_TEST(Explore, TakesOptionsInTheMacro, .memory_model = MemoryModel::sc) {
  std::atomic<int> x{0}, y{0};
  const std::jthread writer([&] { x.store(1, relaxed), y.store(1, relaxed); });
  const int seen = y.load(relaxed);
  EXPECT_GE(x.load(relaxed), seen);
}

TEST(Explore, RollsBackTheCallersMemoryAndLeavesItAlone) {
  std::vector<int> before = {1};
  int local = 0;
  const Exploration result = explore([&] {
    before.resize(before.size() + 1 + choose(2), 7);
    local += static_cast<int>(choose(2));
    outcome(std::to_string(before.size()) + std::to_string(local));
  });
  EXPECT_TRUE(result.holds()) << result.text;
  EXPECT_EQ(texts_of(result), (std::set<std::string>{"20", "21", "30", "31"}));
  EXPECT_EQ(before.size() + local, 1U);
}

TEST(Explore, TellsADeadlockFromACrash) {
  EXPECT_EQ(explore([] {
              std::mutex mutex;
              mutex.lock();
              mutex.lock();
            }).kind,
            "deadlock");
  EXPECT_EQ(explore([] { __builtin_trap(); }).kind, "crash");
  EXPECT_EQ(explore([] { explore([] {}); }).verdict, Verdict::error);
  EXPECT_EQ(explore([] {}, {.replay = "nonsense"}).verdict, Verdict::error);
}

TEST(Explore, ChecksAnInvariantInStatesThatNoThreadReads) {
  const Exploration result = explore([] {
    std::atomic<int> x{0}, y{0};
    const Invariant not_both([&] { return x + y < 2; });
    const std::jthread first([&] { x = 1, x = 0; });
    const std::jthread second([&] { y = 1, y = 0; });
  });
  EXPECT_EQ(result.kind, "assertion");
  EXPECT_TRUE(contains(result.message, "invariant"));
}

TEST(Explore, OrdersMarksBySynchronisationAndByCommunication) {
  const auto with = [](std::memory_order store, std::memory_order load) {
    return texts_of(explore([&] {
      std::atomic<int> x{0};
      Mark before_store, after_store, before_load, after_load;
      int seen = 0;
      std::thread([&] {
        before_store = mark("a"), x.store(1, store), after_store = mark("b");
      }).detach();
      std::thread([&] {
        before_load = mark("c"), seen = x.load(load), after_load = mark("d");
      }).detach();
      final_check([&] {
        std::string text = std::to_string(seen);
        for (const auto before : {happens_before, always_before}) {
          text += before(before_store, after_load)   ? " store"
                  : before(before_load, after_store) ? " load"
                                                     : " none";
        }
        outcome(text);
      });
    }));
  };
  EXPECT_EQ(with(relaxed, relaxed), (std::set<std::string>{"0 none load", "1 none store"}));
  EXPECT_EQ(with(std::memory_order_release, std::memory_order_acquire),
            (std::set<std::string>{"0 none load", "1 store store"}));
}

TEST(Explore, PrintsMarksInTheOrderThatAFailureAsksFor) {
  for (const bool swapped : {false, true}) {
    const Exploration result = explore([&] {
      Mark marks[2];
      std::thread first([&] { marks[0] = mark("alpha"); });
      std::thread second([&] { marks[1] = mark("omega"); });
      first.join();
      second.join();
      fail("own-kind", "own text", "own details", {{marks[swapped], marks[!swapped]}});
    });
    EXPECT_EQ(result.kind + result.message, "own-kindown text");
    EXPECT_TRUE(contains(result.text, "own details"));
    EXPECT_EQ(result.text.find("omega") < result.text.find("alpha"), swapped);
  }
}

TEST(Explore, StopsAtItsTimeLimit) {
  const auto endless = [] {
    while (true) choose(2), mark("");
  };
  const Exploration result =
      explore(endless, {.limits = {.timeout = std::chrono::milliseconds(200)}});
  EXPECT_EQ(result.verdict, Verdict::unknown);
}

// Random programs, each run with real loops and a real barrier, and then with loops that count
// their iterations (so that none is taken for a spin) and a barrier made of atomics.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) {
    std::mt19937 random(seed);
    for (auto& code : threads_) {
      for (Statement& statement : code) {
        statement = {static_cast<Kind>(random() % pass_barrier), static_cast<int>(random() % 2),
                     static_cast<int>(random() % 3), random() % 2 == 0};
      }
      if (seed % 3 == 0) code[random() % length].kind = pass_barrier;
    }
  }

  std::set<std::string> outcomes(bool unrolled) const {
    const Exploration result =
        explore([&] { run(unrolled); }, {.spurious = !unrolled, .limits = {.jobs = 1}});
    // A wait that nothing ends is a livelock in one form, and an abandoned execution in the other.
    EXPECT_TRUE(result.holds() || result.kind == "vacuous") << result.text;
    return texts_of(result);
  }

 private:
  enum Kind { load, store, await, retry, lock, pass_barrier };
  struct Statement {
    Kind kind;
    int location;
    int value;
    bool synchronises;
  };
  struct Memory {
    std::atomic<int> cells[2] = {}, held{0}, arrivals{0};
    std::barrier<> barrier{2};
    int seen[2][3] = {};
  };
  static constexpr int length = 3;

  static void until(bool unrolled, auto done) {
    if (!unrolled) {
      while (!done()) continue;
      return;
    }
    for (int tries = 0; !done(); ++tries) assume(tries < 2);
  }

  static int perform(const Statement& statement, Memory& memory, bool unrolled) {
    std::atomic<int>& cell = memory.cells[statement.location];
    const auto in = statement.synchronises ? std::memory_order_acquire : relaxed;
    const auto out = statement.synchronises ? std::memory_order_release : relaxed;
    int seen = statement.kind == load || statement.kind == retry ? cell.load(in) : 0;
    if (statement.kind == store) cell.store(statement.value, out);
    if (statement.kind == await)
      until(unrolled, [&] { return (seen = cell.load(in)) != statement.value; });
    if (statement.kind == retry)
      until(unrolled, [&] { return cell.compare_exchange_weak(seen, seen + 1, in); });
    if (statement.kind == lock) {
      until(unrolled, [&] { return memory.held.exchange(1, in) == 0; });
      cell.store((seen = cell.load(relaxed)) + 1, relaxed);
      memory.held.store(0, out);
    }
    if (statement.kind == pass_barrier && !unrolled) memory.barrier.arrive_and_wait();
    if (statement.kind == pass_barrier && unrolled)
      assume((++memory.arrivals, memory.arrivals == 2));
    return seen;
  }

  // The threads are left running, so that one which spins for ever is no finding.
  void run(bool unrolled) const {
    auto* memory = new Memory;
    auto* finished = new std::atomic<int>{0};
    for (int id = 0; id < 2; ++id) {
      std::thread([=, this] {
        for (int i = 0; i < length; ++i)
          memory->seen[id][i] = perform(threads_[id][i], *memory, unrolled);
        if (++*finished < 2) return;
        std::string text = {static_cast<char>('0' + memory->cells[0]),
                            static_cast<char>('0' + memory->cells[1])};
        for (const auto& row : memory->seen) {
          for (const int value : row) text += static_cast<char>('0' + value);
        }
        outcome(text);
      }).detach();
    }
  }

  Statement threads_[2][length];
};

TEST(Explore, LoopsAndBarriersReachTheOutcomesOfTheirUnrolledForms) {
  std::size_t total = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomProgram program(seed);
    const std::set<std::string> outcomes = program.outcomes(false);
    ASSERT_EQ(outcomes, program.outcomes(true)) << "seed " << seed;
    total += outcomes.size();
  }
  EXPECT_GT(total, 600U);
}

}  // namespace
}  // namespace seriatim
