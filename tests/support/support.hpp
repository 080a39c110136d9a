#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "system/files.hpp"
#include "system/process.hpp"

namespace seriatim::testing {

// Absolute paths in the checkout, the build tree and the folder of public test material.
std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);
std::string shared_path(std::string_view relative);
bool shared_is_present();

// Runs a program for at most five minutes. Its standard error is part of the output.
system::Finished run_program(std::vector<std::string> command, std::string_view input = {});
system::Finished run_seriatim(std::vector<std::string> arguments, std::string_view input = {});

// For EXPECT_TRUE: a failure shows the whole text.
::testing::AssertionResult contains(std::string_view text, std::string_view part);

// Files that last for one test.
class Scratch : public system::TemporaryFolder {
 public:
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;
};

}  // namespace seriatim::testing

#define SKIP_WITHOUT_SHARED() \
  if (!::seriatim::testing::shared_is_present()) GTEST_SKIP() << "../shared is absent"
