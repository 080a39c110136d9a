#include <atomic>
#include <random>

#include "objects/planted.hpp"
#include "objects/unreduced.hpp"
#include "seriatim/object_test.hpp"
#include "support/support.hpp"

namespace seriatim::testing {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
const ExploreOptions sc = {.memory_model = MemoryModel::sc};

void expect_holds(const ObjectResult& result) {
  EXPECT_EQ(result.verdict, Verdict::holds) << result;
}

void expect_failure(const ObjectResult& result, std::string_view kind, std::size_t operations) {
  EXPECT_EQ(result.verdict, Verdict::violated) << result;
  EXPECT_EQ(result.kind, kind) << result;
  EXPECT_EQ(result.failing_operations, operations) << result;
}

template <class Stack>
ObjectResult explore_stack() {
  ObjectTest<Stack> test{models::Stack()};
  test.operation("push", distinct, &Stack::push);
  test.operation("pop", &Stack::pop);
  return test.explore();
}

TEST(Planted, AbaInAStack) {
  expect_holds(explore_stack<RecyclingStack<false>>());
  const ObjectResult result = explore_stack<RecyclingStack<true>>();
  expect_failure(result, "not-linearizable", 4);
  EXPECT_TRUE(contains(result.report, "pop() → 1"));
  EXPECT_TRUE(contains(result.report, "planted.hpp:"));
}

template <class Queue>
ObjectTest<Queue> queue_test() {
  ObjectTest<Queue> test{models::Queue()};
  test.operation("enqueue", distinct, &Queue::enqueue);
  test.operation("dequeue", &Queue::dequeue);
  return test;
}

TEST(Planted, LostElementInAQueue) {
  expect_holds(queue_test<SlotQueue<false>>().explore());
  expect_failure(queue_test<SlotQueue<true>>().explore(), "not-linearizable", 4);
}

TEST(Roles, ASingleProducerLosesNothing) {
  ObjectTest<SlotQueue<true>> test{models::Queue()};
  test.operation("enqueue", distinct, &SlotQueue<true>::enqueue).role("producer");
  test.operation("dequeue", &SlotQueue<true>::dequeue);
  expect_holds(test.explore());
}

template <class Bag>
ObjectResult explore_bag() {
  ObjectTest<Bag> test;
  test.operation("add", {7}, &Bag::add);
  test.operation("take", &Bag::take);
  test.operation("size", &Bag::size);
  return test.explore();
}

TEST(Planted, SizeThatIsNotAtomic) {
  expect_holds(explore_bag<CountedBag<false>>());
  expect_failure(explore_bag<CountedBag<true>>(), "not-linearizable", 3);
}

template <class Register>
ObjectResult explore_register(const ExploreOptions& options = {}) {
  ObjectTest<Register> test{models::Register()};
  test.operation("write", distinct, &Register::write);
  test.operation("read", &Register::read);
  return test.explore({}, options);
}

TEST(Planted, MissingRelease) {
  expect_holds(explore_register<BoxedRegister<false>>());
  expect_holds(explore_register<BoxedRegister<true>>(sc));
  expect_failure(explore_register<BoxedRegister<true>>(), "data-race", 2);
}

template <class Queue>
ObjectResult explore_blocking(ObjectTest<Queue> test) {
  test.operation("enqueue", distinct, &Queue::enqueue);
  test.operation("dequeue", &Queue::dequeue).blocks_instead_of(nullptr);
  return test.explore({}, {.spurious = false});
}

TEST(Blocking, ALostWakeUpIsADeadlockButAnEmptyQueueIsNot) {
  using Right = ObjectTest<BlockingQueue<false>>;
  using Wrong = ObjectTest<BlockingQueue<true>>;
  const ObjectResult right = explore_blocking(Right{models::Queue()});
  expect_holds(right);
  EXPECT_TRUE(contains(right.message, "left out"));
  EXPECT_EQ(explore_blocking(Right{}).scenarios, right.scenarios);
  expect_failure(explore_blocking(Wrong{models::Queue()}), "deadlock", 4);
  expect_failure(explore_blocking(Wrong{}), "deadlock", 4);
}

TEST(Blocking, ALockThatLetsTwoInIsCaught) {
  const auto explore_lock = [](auto acquire) {
    ObjectTest<std::atomic<bool>> test{models::Mutex()};
    test.operation("acquire", acquire).blocks();
    test.operation("release", [](std::atomic<bool>& held) { held = false; });
    return test.explore();
  };
  expect_holds(explore_lock([](std::atomic<bool>& held) {
    while (held.exchange(true)) continue;
  }));
  const ObjectResult broken = explore_lock([](std::atomic<bool>& held) {
    while (held) continue;
    held = true;
  });
  expect_failure(broken, "not-linearizable", 4);
}

TEST(Blocking, AnOperationThatNeverRunsIsNotVouchedFor) {
  ObjectTest<BlockingQueue<false>> test{models::Queue()};
  test.operation("dequeue", &BlockingQueue<false>::dequeue).blocks_instead_of(nullptr);
  const ObjectResult result = test.explore();
  EXPECT_EQ(result.verdict, Verdict::unknown) << result;
  EXPECT_FALSE(result.passed);
}

TEST(Spurious, FailuresPassOnlyWhenDeclared) {
  ObjectTest<std::atomic<int>> test{models::Register(0)};
  ObjectOperation& cas =
      test.operation("cas", {0}, {1}, [](std::atomic<int>& cell, int from, int to) {
        return cell.compare_exchange_weak(from, to);
      });
  expect_failure(test.explore(), "not-linearizable", 1);
  cas.may_fail_with(false);
  expect_holds(test.explore());
}

// The read touches nothing that the write does, so one graph stands for both of their orders.
TEST(Before, AnOrderThatNoAccessShowsIsStillTried) {
  static thread_local int own_copy = 0;
  ObjectTest<int> test{models::Register(0)};
  test.operation("write", {1}, [](int&, int value) { own_copy = value; });
  test.operation("read", [](int&) { return own_copy; });
  expect_failure(test.explore({.before = 0, .after = 0}), "not-linearizable", 2);
}

TEST(Before, StoreBufferingBreaksAnObjectOnlyUnderWeakMemory) {
  using Flags = std::array<std::atomic<bool>, 2>;
  ObjectTest<Flags> test;
  test.operation("raise", {0, 1},
                 [](Flags& flags, int which) { flags[which].store(true, relaxed); });
  test.operation("look", {0, 1},
                 [](Flags& flags, int which) { return flags[which].load(relaxed); });
  expect_holds(test.explore({.threads = 2}, sc));
  expect_failure(test.explore({.threads = 2}), "not-linearizable", 4);
}

TEST(Limits, ASearchCutShortDoesNotHold) {
  const std::atomic<bool> cancel = true;
  const auto test = queue_test<SlotQueue<false>>();
  EXPECT_EQ(test.explore({}, {.limits = {.cancel = &cancel}}).verdict, Verdict::unknown);
  for (const ExploreOptions& part : {ExploreOptions{.samples = 2}, {.preemptions = 1}}) {
    const ObjectResult result = test.explore({.operations = 3}, part);
    EXPECT_EQ(result.verdict, Verdict::unknown) << result;
    EXPECT_TRUE(result.passed) << result;
  }
  EXPECT_EQ(test.explore({.operations = 31}).verdict, Verdict::error);
  EXPECT_EQ(test.explore({.operations = 0}).verdict, Verdict::error);
}

Toy random_toy(std::mt19937& random) {
  Toy toy(2);
  for (ToyOperation& operation : toy) {
    for (auto left = 1 + random() % 2; left > 0; --left) {
      operation.push_back({static_cast<Instruction::Kind>(random() % Instruction::kinds),
                           static_cast<int>(random() % 2), static_cast<int>(random() % 3)});
    }
  }
  return toy;
}

TEST(Oracle, AgreesWithAnUnreducedSearch) {
  using Cells = std::array<std::atomic<int>, 2>;
  std::mt19937 random(1);
  std::array<int, 5> by_size = {};
  for (int round = 0; round < 40; ++round) {
    const Toy toy = random_toy(random);
    ObjectTest<Cells> test;
    for (std::size_t index = 0; index < toy.size(); ++index) {
      test.operation(std::string(1, static_cast<char>('a' + index)), [&, index](Cells& cells) {
        int result = 0;
        for (const Instruction& instruction : toy[index]) instruction.perform(cells, result);
        return result;
      });
    }
    const ObjectResult result = test.explore({}, round % 2 ? sc : ExploreOptions{});
    const std::optional<unsigned> expected = smallest_violation(toy, 4, 3);
    ASSERT_EQ(result.verdict, expected ? Verdict::violated : Verdict::holds) << round << result;
    ASSERT_EQ(result.failing_operations, expected.value_or(0)) << round << result;
    ++by_size[expected.value_or(0)];
  }
  for (const int size : {0, 2, 3}) EXPECT_GT(by_size[size], 0) << size;
}

}  // namespace
}  // namespace seriatim::testing
