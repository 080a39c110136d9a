// Two queues from Debian's libconcurrentqueue-dev and libreaderwriterqueue-dev, unmodified.
#include <concurrentqueue/concurrentqueue.h>
#include <gtest/gtest.h>
#include <readerwriterqueue/readerwriterqueue.h>

#include <seriatim/object_test.hpp>

template <class Queue>
std::optional<int> dequeue(Queue& queue) {
  int value = 0;
  return queue.try_dequeue(value) ? std::optional(value) : std::nullopt;
}

TEST(ReaderWriterQueue, IsAQueueForOneProducerAndOneConsumer) {
  using Queue = moodycamel::ReaderWriterQueue<int>;
  seriatim::ObjectTest<Queue> test{seriatim::models::Queue()};
  test.operation("enqueue", seriatim::distinct,
                 [](Queue& queue, int value) { queue.enqueue(value); })
      .role("producer");
  test.operation("dequeue", dequeue<Queue>).role("consumer");
  const auto result = test.explore({.operations = 6}, {.memory_model = seriatim::MemoryModel::sc});
  EXPECT_TRUE(result) << result;
  std::cout << result;
}

// Its documentation says so: there is no order between the values of different producers.
TEST(ConcurrentQueue, IsNotLinearizable) {
  using Queue = moodycamel::ConcurrentQueue<int>;
  seriatim::ObjectTest<Queue> test{seriatim::models::Queue()};
  test.operation("enqueue", seriatim::distinct,
                 [](Queue& queue, int value) { queue.enqueue(value); });
  test.operation("dequeue", dequeue<Queue>);
  const auto result = test.explore({}, {.memory_model = seriatim::MemoryModel::sc});
  EXPECT_EQ(result.kind, "not-linearizable") << result;
  std::cout << result;
}
