#include <gtest/gtest.h>

#include <mutex>
#include <seriatim/object_test.hpp>
#include <vector>

class Stack {
 public:
  void push(int value) {
    const std::scoped_lock lock(mutex_);
    values_.push_back(value);
  }

  std::optional<int> pop() {
    const std::scoped_lock lock(mutex_);
    if (values_.empty()) return std::nullopt;
    const int value = values_.back();
    values_.pop_back();
    return value;
  }

 private:
  std::mutex mutex_;
  std::vector<int> values_;
};

TEST(Stack, IsLinearizable) {
  seriatim::ObjectTest<Stack> test{seriatim::models::Stack()};
  test.operation("push", seriatim::distinct, &Stack::push);
  test.operation("pop", &Stack::pop);

  const auto explored = test.explore();
  EXPECT_TRUE(explored) << explored;
  const auto stressed = test.stress();
  EXPECT_TRUE(stressed) << stressed;
}
