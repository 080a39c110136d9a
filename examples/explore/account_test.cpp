// Explorations in a GoogleTest program.
#include <atomic>
#include <seriatim/explore_gtest.hpp>
#include <thread>

class Account {
 public:
  explicit Account(int balance) : balance_(balance) {}
  int balance() const { return balance_; }

  bool withdraw(int amount) {
    int seen = balance_.load();
    while (seen >= amount && !balance_.compare_exchange_weak(seen, seen - amount)) continue;
    return seen >= amount;
  }

 private:
  std::atomic<int> balance_;
};

SERIATIM_TEST(Account, PaysOutOnce) {
  Account account(10);
  bool other_was_paid = false;
  std::thread other([&] { other_was_paid = account.withdraw(10); });
  const bool was_paid = account.withdraw(10);
  other.join();
  EXPECT_NE(was_paid, other_was_paid);
}

TEST(Account, IsNeverOverdrawn) {
  const seriatim::Exploration result = seriatim::explore([] {
    Account account(10);
    const seriatim::Invariant solvent([&] { return account.balance() >= 0; });
    const int amount = 4 + static_cast<int>(seriatim::choose(4));
    const std::jthread first([&] { account.withdraw(amount); });
    const std::jthread second([&] { account.withdraw(5); });
    seriatim::final_check([&] { seriatim::outcome(std::to_string(account.balance())); });
  });
  EXPECT_TRUE(result.holds()) << result.text;
  EXPECT_EQ(result.outcomes.size(), 5U);
}
