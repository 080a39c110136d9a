
#include <numeric>

#include "check/object.hpp"
#include "seriatim/history_file.hpp"
#include "seriatim/models.hpp"
#include "support/support.hpp"

namespace seriatim {
namespace {

using testing::contains;
using namespace std::chrono_literals;

// No order of its additions is like another, and a sum of -1 fits none.
struct Scrambler {
  using State = std::uint64_t;
  using Input = std::pair<int, int>;  // Key, and what to mix in.
  using Output = std::int64_t;

  static int key(const Input& input) { return input.first; }
  static bool step(State& state, const Input& input, const Output* output) {
    state = state * 1'000'003 + static_cast<State>(input.second);
    return !output || *output >= 0;
  }
};

HistoryOf<Scrambler> hopeless() {
  HistoryOf<Scrambler> history;
  for (int i = 1; i < 40; ++i) history.push_back({.input = {0, i}, .call = 0, .ret = 1});
  history.push_back({.input = {0, 0}, .output = -1, .call = 2, .ret = 3});
  return history;
}

TEST(Limits, EachGivesUnknownWithItsReasonAndTheLongestOrder) {
  std::atomic<bool> cancel = false;
  const auto reason_under = [&](const Limits& limits) {
    const CheckResult result =
        check(Scrambler(), hopeless(),
              {.limits = limits, .progress = [&](std::size_t ordered) { cancel = ordered > 0; }});
    EXPECT_EQ(name_of(result.verdict), "unknown");
    EXPECT_EQ(result.partitions.at(0).order.size(), 39U);
    return result.reason;
  };
  EXPECT_TRUE(contains(reason_under({.timeout = 200ms}), "time limit"));
  EXPECT_TRUE(
      contains(reason_under({.memory = system::resident_bytes() + (20 << 20)}), "memory limit"));
  cancel = false;
  EXPECT_TRUE(contains(reason_under({.cancel = &cancel}), "interrupted"));
}

TEST(Partitions, AHardOneDoesNotHideAViolationInAnother) {
  HistoryOf<Scrambler> history = hopeless();
  history.push_back({.input = {1, 0}, .output = -1, .call = 5, .ret = 6});
  for (const unsigned jobs : {1U, 2U}) {
    const CheckResult result = check(Scrambler(), history, {.limits = {.jobs = jobs}});
    ASSERT_EQ(name_of(result.verdict), "violated");
    EXPECT_EQ(result.explanations.at(0).operations, std::vector<OperationIndex>{40});
    EXPECT_EQ(name_of(result.partitions.at(0).verdict), "unknown");
  }
}

TEST(Partitions, ManyAreCheckedOnThreadsAndMergedIntoOneOrder) {
  History<> history;
  for (int i = 0; i < 15'000; ++i) {
    history.push_back({.input = {"write", i, i % 50}, .call = 4 * i, .ret = 4 * i + 1});
    history.push_back(
        {.input = {"read", {}, i % 50}, .output = i, .call = 4 * i + 2, .ret = 4 * i + 3});
  }
  const CheckResult result = check(models::Register(), history, {.limits = {.jobs = 4}});
  ASSERT_TRUE(result);
  const std::vector<OperationIndex> order = linearization(models::Register(), history, result);
  EXPECT_EQ(order.size(), history.size());
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

// Its state has no hash and no description, and a write may be lost.
struct Lossy {
  struct State {
    std::string text;
    bool operator==(const State&) const = default;
  };
  using Input = std::string;  // Empty for a read.
  using Output = std::string;

  static std::vector<State> successors(const State& state, const Input& input,
                                       const Output* output) {
    if (!input.empty()) return {state, {input}};
    return !output || *output == state.text ? std::vector{state} : std::vector<State>();
  }
};

TEST(UserModels, MayHaveSeveralNextStates) {
  EntriesOf<Lossy> entries;
  entries.call(0, "a").ret(0).call(0, "b").ret(0).call(0, "").ret(0, "a");
  EXPECT_TRUE(check(Lossy(), entries.history()));
  entries.call(0, "").ret(0, "b");
  const CheckResult result = check(Lossy(), entries.history());
  ASSERT_EQ(name_of(result.verdict), "violated");
  EXPECT_EQ(result.explanations.at(0).operations, (std::vector<OperationIndex>{2, 3}));

  const Timeline timeline = timeline_of(Lossy(), entries.history(), result);
  EXPECT_EQ(timeline.blamed, (std::vector<std::uint32_t>{3, 2}));
  EXPECT_EQ(timeline.orders.at(0).steps.size(), 3U);
  EXPECT_EQ(timeline.orders.at(0).illegal_next, std::vector<std::uint32_t>{3});
}

TEST(UserModels, MayHaveMorePossibleStatesThanAReplayCanFollow) {
  EntriesOf<Lossy> entries;
  for (int i = 0; i < 300; ++i) entries.call(0, std::to_string(i)).ret(0);
  entries.call(0, "").ret(0, "200");
  EXPECT_EQ(to_string(check(Lossy(), entries.history())), "holds\n");
}

struct Boaster {
  using State = int;
  using Input = int;
  using Output = int;

  static int apply(int& state, int added) { return state += added; }
  static bool read_only(int, const int*) { return true; }
};

TEST(UserModels, AFalseHintCannotMakeAWrongHolds) {
  EntriesOf<Boaster> entries;
  entries.call(0, 1).ret(0, 1).call(0, 1).ret(0, 1);
  EXPECT_EQ(name_of(check(Boaster(), entries.history()).verdict), "unknown");
}

TEST(Histories, ThatAreInconsistentAreRefused) {
  EXPECT_THROW(Entries<>().ret(1), HistoryError);
  EXPECT_THROW(Entries<>().call(1, {}).call(1, {}), HistoryError);
  EXPECT_THROW(check(models::Register(), {{.input = {"read"}, .call = 2, .ret = 1}}), HistoryError);
  EXPECT_THROW(check(models::Queue(), {{.input = {"push", 1}, .call = 1, .ret = 2}}), HistoryError);
}

TEST(Histories, AreRefusedForTheirFirstMistakeOnAnyKey) {
  const std::pair<const char*, Call> cases[] = {
      {"register", {"read"}}, {"kv", {"get"}}, {"queue", {"dequeue"}}, {"stack", {"pop"}}};
  for (const auto& [name, fine] : cases) {
    const History<> history = {{.input = fine, .line = 1},
                               {.input = {"jump", {}, "other key"}, .line = 2},
                               {.input = {"skip"}, .line = 3}};
    try {
      check(built_in_model(name), history);
      ADD_FAILURE() << name;
    } catch (const HistoryError& error) {
      EXPECT_EQ(error.line(), 2U) << name;
    }
  }
}

// A register beside a clock, whose ticks keep the search making moves.
struct Ticking : models::OfCalls {
  using State = std::pair<Value, int>;

  static bool step(State& state, const Call& call, const Value* output) {
    if (call.f != "tick") return models::Register::step(state.first, call, output);
    ++state.second;
    return true;
  }
};

// Which of two writes came last shows only at the end, long after the search has moved on.
TEST(LongHistories, MayHingeOnAChoiceAtTheirStart) {
  for (const int last_seen : {1, 2, 3}) {
    History<> history = {{.input = {"write", 1}, .call = 0, .ret = 1},
                         {.input = {"write", 2}, .call = 0, .ret = 1}};
    for (Time now = 2; now < 40'000; now += 2) {
      history.push_back({.input = {"tick"}, .call = now, .ret = now + 1});
    }
    history.push_back({.input = {"read"}, .output = last_seen, .call = 50'000, .ret = 50'001});
    EXPECT_EQ(name_of(check(Ticking(), history).verdict), last_seen < 3 ? "holds" : "violated");
  }
}

// Each element is dequeued at once, but for two near the end that change places.
History<> long_reordered_queue(int elements) {
  History<> history;
  const auto add = [&](const Call& call, const Value& output) {
    const Time now = 2 * std::ssize(history);
    history.push_back({.input = call, .output = output, .call = now, .ret = now + 1});
  };
  for (int i = 0; i < elements; i += 2) {
    const bool swapped = i == elements - 10;
    for (const int value : {i, i + 1}) add({"enqueue", value}, {});
    for (const int value : {i, i + 1}) add({"dequeue"}, value ^ static_cast<int>(swapped));
  }
  return history;
}

TEST(LongHistories, AreExplainedInAFewOperations) {
  const CheckResult result = check(models::Queue(), long_reordered_queue(500'000));
  EXPECT_EQ(result.explanations.at(0).operations.size(), 2U);
  EXPECT_TRUE(contains(result.reason, "dequeue → 499991 (#999982) is out of order"));
}

// As when a limit stops the shrinking. Looking through the history for each would take hours.
TEST(LongHistories, AreNarratedEvenFromAllTheirOperations) {
  const History<> history = long_reordered_queue(500'000);
  const AnyModel model = models::Queue();
  const std::unique_ptr<detail::Subject> subject = model.bind(history);
  std::vector<OperationIndex> all(history.size());
  std::iota(all.begin(), all.end(), 0);
  const checking::Task task = checking::make_task(*subject, all);
  const auto name = [](OperationIndex op) { return std::to_string(op); };
  EXPECT_TRUE(contains(subject->specialist()->open(all)->narrate({task, all, 999'982, name}),
                       "999982 is out of order: 999980 finished before 999981 began"));
}

// The first 2 must go under the 0, so the pop must take the second, though that was called later.
TEST(Stacks, APopMayNeedTheLaterOfTwoEqualPushes) {
  Entries<> entries;
  entries.call(0, {"push", 2}).call(1, {"push", 0}).ret(1).call(1, {"pop"}).ret(0);
  entries.call(0, {"push", 2}).ret(0).ret(1, 2).call(1, {"pop"}).ret(1, 0);
  EXPECT_EQ(to_string(check(models::Stack(), entries.history())), "holds\n");
}

// Each step is [f, input, output], and they run one after another.
TEST(Explanations, NameTheFaultInTheModelsOwnTerms) {
  const std::array<std::string, 3> cases[] = {
      {"register", R"([["write",3,0],["write",4,0],["read",0,3]])",
       "read → 3 (#2) is stale: write 4 (#1) finished before it began, and nothing since could "
       "have written 3."},
      {"register", R"([["read",0,7]])", "a value that nothing wrote"},
      {"kv", R"([["put","a",0],["append","b",0],["get",0,"a"]])", "has lost append \"b\""},
      {"counter", R"([["add",2,0],["read",0,0]])", "has lost an update"},
      {"set", R"([["add",2,true],["read",0,[]]])", "found 2 missing"},
      {"queue", R"([["enqueue",1,0],["enqueue",2,0],["dequeue",0,2],["dequeue",0,1]])",
       "dequeue → 2 (#2) is out of order"},
      {"stack", R"([["push",1,0],["pop",0,1],["pop",0,1]])", "is a duplicate"},
      {"priority-queue", R"([["enqueue",1,0],["dequeue",0,null]])", "found the queue empty"},
      {"mutex", R"([["acquire",0,0],["acquire",0,0]])", "took a lock that was held"},
  };
  for (const auto& [model, text, sentence] : cases) {
    Entries<> entries;
    const Value steps = Value::parse(text);
    for (const Value& step : steps.items())
      entries.call(0, {step.items()[0], step.items()[1]}).ret(0, step.items()[2]);
    const CheckResult result = check(built_in_model(model), entries.history());
    EXPECT_TRUE(contains(result.reason, sentence));
    EXPECT_TRUE(result.explanations.at(0).earliest && result.explanations.at(0).minimal);
  }
}

}  // namespace
}  // namespace seriatim
