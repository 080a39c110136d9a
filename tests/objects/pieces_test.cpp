// The parts of the object tester that need no exploration.
#include <algorithm>
#include <numeric>
#include <set>
#include <thread>

#include "objects/planted.hpp"
#include "objects/scenario.hpp"
#include "objects/timings.hpp"
#include "seriatim/object_test.hpp"
#include "support/support.hpp"

namespace seriatim::objects {
namespace {

using testing::contains;

using Precedence = std::set<std::pair<std::size_t, std::size_t>>;

Precedence precedence_of(const Timing& timing) {
  Precedence pairs;
  for (std::size_t early = 0; early < timing.size(); ++early) {
    for (std::size_t late = early; late < timing.size(); ++late) {
      if (timing[early] % 2 == 1 && timing[late] % 2 == 0)
        pairs.emplace(timing[early], timing[late]);
    }
  }
  return pairs;
}

bool respects(const Timing& timing, const EventOrder& order) {
  std::uint64_t done = 0;
  return std::ranges::all_of(timing, [&](std::size_t event) {
    done |= std::uint64_t{1} << event;
    return (order[event] & ~done) == 0;
  });
}

EventOrder random_order(std::size_t operations, std::mt19937& random) {
  Timing timing(2 * operations);
  for (std::size_t place = 0; place < timing.size(); ++place) timing[place] = place / 2;
  std::ranges::shuffle(timing, random);
  EventOrder order(timing.size());
  std::set<std::size_t> called;
  for (std::size_t place = 0; place < timing.size(); ++place) {
    const std::size_t operation = timing[place];
    timing[place] =
        called.insert(operation).second ? call_event(operation) : return_event(operation);
    for (const std::size_t earlier : std::span(timing).first(place)) {
      if (earlier / 2 != operation && random() % 4 != 0) continue;
      order[timing[place]] |= order[earlier] | std::uint64_t{1} << earlier;
    }
  }
  return order;
}

TEST(Timings, SomeStrictestOneIsAsStrictAsAnyOther) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const EventOrder order = random_order(3 + round % 2, random);
    std::vector<Precedence> strictest;
    for (const Timing& timing : strictest_timings(order)) {
      ASSERT_TRUE(respects(timing, order));
      strictest.push_back(precedence_of(timing));
    }
    Timing timing(order.size());
    std::iota(timing.begin(), timing.end(), 0);
    do {
      if (!respects(timing, order)) continue;
      const auto covers = [&](const Precedence& strict) {
        return std::ranges::includes(strict, precedence_of(timing));
      };
      ASSERT_TRUE(std::ranges::any_of(strictest, covers)) << "round " << round;
    } while (std::ranges::next_permutation(timing).found);
  }
}

TEST(Timings, TheLoosestAllowJustTheSequencesThatTheOrderDoes) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const EventOrder order = random_order(5, random);
    std::vector<Precedence> loosest;
    std::ranges::transform(loosest_timings(order), std::back_inserter(loosest), precedence_of);
    std::vector<std::size_t> sequence = {0, 1, 2, 3, 4};
    do {
      Timing serial;
      for (const std::size_t one : sequence) serial.insert(serial.end(), {2 * one, 2 * one + 1});
      const Precedence serial_pairs = precedence_of(serial);
      const bool allowed = std::ranges::none_of(serial_pairs, [&](const auto& pair) {
        return order[pair.first - 1] >> (pair.second + 1) & 1;
      });
      const auto allows = [&](const Precedence& loose) {
        return std::ranges::includes(serial_pairs, loose);
      };
      ASSERT_EQ(std::ranges::any_of(loosest, allows), allowed) << "round " << round;
    } while (std::ranges::next_permutation(sequence).found);
  }
}

std::vector<std::string> scenarios_of(const ObjectDescription& object, unsigned size) {
  std::vector<std::string> texts;
  for_each_scenario(object, {}, size, [&](const Scenario& scenario) {
    std::string& text = texts.emplace_back();
    for (std::size_t place = 0; place < scenario.steps.size(); ++place) {
      if (place > 0) text += scenario.sequenced(place - 1, place) ? " " : "|";
      text += describe(object, scenario.steps[place]);
    }
  });
  return texts;
}

TEST(Scenarios, HaveNoSymmetricRepeatsAndKeepRoles) {
  ObjectDescription object{.operations = {{.name = "put", .ranges = {distinct}}, {.name = "get"}}};
  std::vector<std::string> expected = {"put(1) put(2)", "put(1) get()",  "get() put(1)",
                                       "get() get()",   "put(1)|put(2)", "put(1)|get()",
                                       "get()|get()"};
  EXPECT_EQ(scenarios_of(object, 2), expected);
  object.operations[0].role("producer");
  std::erase(expected, "put(1)|put(2)");
  EXPECT_EQ(scenarios_of(object, 2), expected);
}

TEST(Stress, PassesACorrectObjectButDoesNotSayThatItHolds) {
  using Queue = testing::BlockingQueue<false>;
  ObjectTest<Queue> test{models::Queue()};
  test.operation("enqueue", distinct, &Queue::enqueue);
  test.operation("dequeue", &Queue::dequeue).blocks_instead_of(nullptr);
  const ObjectResult result = test.stress({.rounds = 20});
  EXPECT_TRUE(result.passed) << result;
  EXPECT_EQ(result.verdict, Verdict::unknown);
}

// The pause makes the lost update certain, on any number of cores.
struct SlowCounter {
  int next() {
    const int before = count;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return count = before + 1;
  }

  std::atomic<int> count = 0;
};

TEST(Stress, FindsALostUpdateWithNoModel) {
  ObjectTest<SlowCounter> test;
  test.operation("next", &SlowCounter::next);
  const ObjectResult result = test.stress();
  EXPECT_EQ(result.kind, "not-linearizable") << result;
  EXPECT_TRUE(contains(result.report, "next() → "));
}

TEST(Stress, ReportsExceptionsAndLimits) {
  ObjectTest<int> test{models::Counter()};
  test.operation("read", [](int&) -> int { throw std::runtime_error("no"); });
  EXPECT_EQ(test.stress().message, "an operation threw: no");

  const std::atomic<bool> cancel = true;
  const ObjectResult cancelled = test.stress({.limits = {.cancel = &cancel}});
  EXPECT_EQ(cancelled.verdict, Verdict::unknown);
  EXPECT_FALSE(cancelled.passed);
}

TEST(Stress, RefusesAnOperationThatTheModelLacks) {
  ObjectTest<int> test{models::Counter()};
  EXPECT_EQ(test.stress().message, "the object has no operations");
  test.operation("peek", [](int& count) { return count; });
  const ObjectResult result = test.stress();
  EXPECT_EQ(result.verdict, Verdict::error);
  EXPECT_TRUE(contains(result.message, "peek"));
}

}  // namespace
}  // namespace seriatim::objects
