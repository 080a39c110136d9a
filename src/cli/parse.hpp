#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace seriatim::cli {

struct Parsed {
  std::size_t command = 0;  // An index into the descriptions.
  std::vector<std::string> inputs;
  std::vector<std::string> passed_on;
  // What to print instead of running a command: help, the version, the man page or completion.
  std::optional<std::string> answer;
};

// Stores each option's value where its description points. Throws UsageError.
Parsed parse(const std::vector<Description>& commands, std::vector<std::string> words);

}  // namespace seriatim::cli
