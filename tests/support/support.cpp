#include "support/support.hpp"

#include <unistd.h>

namespace seriatim::testing {

std::string source_path(std::string_view relative) {
  return SERIATIM_SOURCE_DIR "/" + std::string(relative);
}

std::string build_path(std::string_view relative) {
  return SERIATIM_BUILD_DIR "/" + std::string(relative);
}

std::string shared_path(std::string_view relative) {
  return SERIATIM_SHARED_DIR "/" + std::string(relative);
}

bool shared_is_present() { return access(shared_path("DESIGN.md").c_str(), R_OK) == 0; }

system::Finished run_program(std::vector<std::string> command, std::string_view input) {
  const system::Budget budget({.timeout = std::chrono::minutes(5)});
  return system::run({.command = std::move(command)}, budget, input);
}

system::Finished run_seriatim(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), build_path("bin/seriatim"));
  return run_program(std::move(arguments), input);
}

::testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "expected \"" << part << "\" in:\n" << text;
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  system::write_file(*this / name, bytes);
  return *this / name;
}

}  // namespace seriatim::testing
