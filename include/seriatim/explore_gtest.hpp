#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include "seriatim/explore.hpp"

namespace seriatim {

// Explores a test in which a failed EXPECT or ASSERT, on any thread, is a finding.
inline Exploration explore_expectations(const std::function<void()>& test,
                                        const ExploreOptions& options = {}) {
  // It is installed here, but only the child process reports to it.
  struct Reporter : ::testing::ScopedFakeTestPartResultReporter {
    Reporter() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}
    void ReportTestPartResult(const ::testing::TestPartResult& result) override {
      if (result.failed()) fail("assertion", "an expectation fails in {thread}", result.message());
      assume(!result.skipped());
    }
  } reporter;
  return explore(test, options);
}

// EXPECT_TRUE(always_passes([] { ... })). Any verdict but `holds` fails, and shows the report.
inline ::testing::AssertionResult always_passes(const std::function<void()>& test,
                                                const ExploreOptions& options = {}) {
  const Exploration result = explore_expectations(test, options);
  return ::testing::AssertionResult(result.holds()) << '\n' << result.text;
}

}  // namespace seriatim

// Like TEST, but every execution of the body is explored. Options may follow the name:
// SERIATIM_TEST(Queue, KeepsOrder, .memory_model = seriatim::MemoryModel::sc) { ... }
#define SERIATIM_TEST(suite, name, ...)                                                      \
  static void explored_##suite##_##name();                                                   \
  TEST(suite, name) {                                                                        \
    const auto result = ::seriatim::always_passes(explored_##suite##_##name, {__VA_ARGS__}); \
    if (!result) ADD_FAILURE() << result.message();                                          \
  }                                                                                          \
  static void explored_##suite##_##name()
