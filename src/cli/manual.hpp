#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

// The option table, written out for other programs.
namespace seriatim::cli {

inline constexpr char product_summary[] = "Tells you whether your concurrent code is correct.";
inline constexpr char exit_statuses[] = "Exit status: 0 holds, 1 violated, 2 error, 3 unknown.";

// In roff, for section 1.
std::string man_page(const std::vector<Description>& commands);

// `shell` is bash, zsh or fish.
std::string completion_script(const std::string& shell, const std::vector<Description>& commands);

}  // namespace seriatim::cli
