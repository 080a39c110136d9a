#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace seriatim::report {

// One step of a schedule.
struct ThreadStep {
  std::size_t thread = 0;  // An index into the headings.
  std::string text = {};   // "counter.load() → 0"; a newline starts another row.
  std::string place = {};  // "main.cpp:12", shown in the right margin.
};

// A schedule as a table: time runs down, and each thread that takes a step has a column.
std::string thread_columns(const std::vector<std::string>& headings,
                           const std::vector<ThreadStep>& steps);

// Rows of cells with their columns aligned. A rule is drawn under the first row.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace seriatim::report
