#include <gtest/gtest.h>

#include <atomic>
#include <seriatim/explore.hpp>
#include <thread>

TEST(Counter, CanLoseAnUpdate) {
  const seriatim::Exploration result = seriatim::explore([] {
    std::atomic<int> count = 0;
    std::thread other([&] { count = count + 1; });
    count = count + 1;
    other.join();
    seriatim::outcome(std::to_string(count));
  });
  EXPECT_TRUE(result.holds()) << result.text;
  EXPECT_EQ(result.outcomes.size(), 2U);
}
