#include "seriatim/recorder.hpp"

#include <latch>
#include <stdexcept>
#include <thread>

#include "seriatim/history_file.hpp"
#include "seriatim/models.hpp"
#include "support/support.hpp"

namespace seriatim {
namespace {

// Plain stores sit in a store buffer, so this fails if the clock is read without fences.
TEST(Recorder, NeverBlamesACorrectRegisterEvenWhileItRuns) {
  std::atomic<int> cell = 0;
  Recorder recorder;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([&, thread, &client = recorder.client()] {
      for (int value = thread + 1; value <= 60'000; value += 3) {
        client.record({"write", value}, [&] { cell.store(value, std::memory_order_release); });
        client.record({"read"}, [&] { return cell.load(std::memory_order_acquire); });
      }
    });
  }
  for (int look = 0; look < 5; ++look) {
    const History<> so_far = recorder.history();
    if (so_far.empty()) continue;
    EXPECT_EQ(check(models::Register(0), so_far).verdict, Verdict::holds);
  }
  threads.clear();
  EXPECT_EQ(recorder.history().size(), 120'000U);
  EXPECT_EQ(check(models::Register(0), recorder.history()).verdict, Verdict::holds);
}

TEST(Recorder, OrdersOperationsOfDifferentThreads) {
  Recorder recorder;
  std::jthread([&] { recorder.client().record({"write", 1}, [] {}); }).join();
  std::jthread([&] { recorder.client().record({"read"}, [] { return 0; }); }).join();
  EXPECT_EQ(check(models::Register(0), recorder.history()).verdict, Verdict::violated);
}

TEST(Recorder, KeepsTimedOutCallsAndDropsRefusedOnes) {
  Recorder recorder;
  auto& client = recorder.client();
  EXPECT_THROW(client.record({"write", 1}, [] { throw std::runtime_error("timeout"); }),
               std::runtime_error);
  client.begin({"write", 2}).did_not_happen();
  EXPECT_EQ(client.record({"read"}, [] { return 0; }), 0);
  client.begin({"read"}, "node 2").returned(1);

  const History<> history = parse_history(to_json_lines(recorder.history())).history;
  ASSERT_EQ(history.size(), 3U);
  EXPECT_FALSE(history[0].returned());
  EXPECT_EQ(history[2].metadata, Value("node 2"));
  EXPECT_EQ(check(models::Register(0), history).verdict, Verdict::holds);
}

TEST(Recorder, ShowsAStuckCallAsUnfinished) {
  Recorder<int, int> recorder;
  std::latch entered(1);
  std::latch released(1);
  std::jthread stuck([&] {
    recorder.client().record(7, [&] {
      entered.count_down();
      released.wait();
      return 8;
    });
  });
  entered.wait();
  EXPECT_FALSE(recorder.history().at(0).returned());
  released.count_down();
  stuck.join();
  EXPECT_EQ(recorder.history().at(0).output, 8);
}

}  // namespace
}  // namespace seriatim
