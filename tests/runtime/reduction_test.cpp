// The search over graphs against the one over all interleavings, on random programs that use what
// the axioms of tests/explore do not cover: condition variables, futexes, joins, latches and the
// like.
#include <gtest/gtest.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <iterator>
#include <latch>
#include <mutex>
#include <random>
#include <set>
#include <shared_mutex>
#include <sstream>
#include <thread>

#include "seriatim/explore.hpp"

namespace seriatim {
namespace {

struct Shared {
  std::atomic<int> cell{0};
  std::mutex mutex;
  std::condition_variable changed;
  std::shared_mutex shared_mutex;
  std::once_flag once;
  std::latch latch{2};
  int turns = 0;
};

using Statement = int (*)(Shared&);
constexpr auto relaxed = std::memory_order_relaxed;

int add(Shared& s) { return s.cell.fetch_add(1, relaxed); }
int look(Shared& s) { return s.cell.load(relaxed); }

int wait(Shared& s) {
  std::unique_lock lock(s.mutex);
  s.changed.wait(lock);
  return ++s.turns;
}

int futex(Shared& s, int command, int value) {
  return static_cast<int>(syscall(SYS_futex, &s.cell, command, value, nullptr));
}

// Statements that bear on one another are in the same family.
const std::vector<std::vector<Statement>> families = {
    {wait, wait, [](Shared& s) { return s.changed.notify_one(), 0; },
     [](Shared& s) { return s.changed.notify_all(), 0; }},
    {add, [](Shared& s) { return s.cell.wait(0, relaxed), 0; },
     [](Shared& s) { return s.cell.notify_one(), 0; },
     [](Shared& s) { return add(s), s.cell.notify_all(), 0; }},
    {add, [](Shared& s) { return futex(s, FUTEX_WAIT, 0); },
     [](Shared& s) { return futex(s, FUTEX_WAKE, 1), 0; }},
    {[](Shared& s) { return std::shared_lock{s.shared_mutex}, s.turns; },
     [](Shared& s) { return std::lock_guard{s.shared_mutex}, ++s.turns; },
     [](Shared& s) { return int{s.shared_mutex.try_lock()}; },
     [](Shared& s) { return int{s.shared_mutex.try_lock_shared()}; }},
    {add, look,
     [](Shared& s) {
       int first = 0;
       std::call_once(s.once, [&] { first = 1 + look(s); });
       return first;
     }},
    {add, look,
     [](Shared& s) {
       int seen = 0;
       std::thread([&] { seen = add(s); }).join();
       return seen;
     }},
    {add, look, [](Shared& s) { return s.latch.count_down(), 0; },
     [](Shared& s) { return s.latch.wait(), 0; }},
};

// Threads that get stuck are left so, and what they printed until then counts.
void run(unsigned seed) {
  std::minstd_rand random(seed + 1);
  random.discard(2);
  const std::vector<Statement>& family = families[seed % families.size()];
  auto* shared = new Shared;
  for (int id = 0; id < 3; ++id) {
    const Statement first = family[random() % family.size()];
    const Statement second = id == 0 ? family[random() % family.size()] : nullptr;
    std::thread([=] {
      printf("%d:%d ", id, first(*shared));
      if (second != nullptr) printf("again:%d ", second(*shared));
    }).detach();
  }
}

std::set<std::set<std::string>> outcomes(unsigned seed, std::optional<unsigned> preemptions) {
  const Exploration result = explore(
      [&] { run(seed); }, {.memory_model = seed % 2 == 0 ? MemoryModel::sc : MemoryModel::rc11,
                           .spurious = false,
                           .outcomes = true,
                           .preemptions = preemptions,
                           .limits = {.jobs = 1}});
  EXPECT_EQ(result.kind, preemptions ? "bounded" : "") << result.text;
  std::set<std::set<std::string>> all;
  for (const auto& [text, count] : result.outcomes) {
    std::istringstream words(text);
    all.emplace(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
  }
  return all;
}

TEST(Reduction, LosesNoOutcomeOfAnyInterleaving) {
  std::size_t total = 0;
  for (unsigned seed = 0; seed < 210; ++seed) {
    const auto reduced = outcomes(seed, std::nullopt);
    ASSERT_EQ(reduced, outcomes(seed, 100)) << "seed " << seed;
    total += reduced.size();
  }
  EXPECT_GT(total, 600U);
}

}  // namespace
}  // namespace seriatim
