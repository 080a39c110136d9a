#include "report/columns.hpp"

#include <algorithm>
#include <sstream>

#include "report/wording.hpp"

namespace seriatim::report {

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(printable(row[column])));
    }
  }
  std::string out;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (column > 0) line += " │ ";
      line += padded(column < row.size() ? printable(row[column]) : "", widths[column]);
    }
    out += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    if (&row != &rows.front()) continue;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (column > 0) out += "─┼─";
      for (std::size_t drawn = 0; drawn < widths[column]; ++drawn) out += "─";
    }
    out += '\n';
  }
  return out;
}

std::string thread_columns(const std::vector<std::string>& headings,
                           const std::vector<ThreadStep>& steps) {
  constexpr std::size_t widest_cell = 72;
  std::vector<bool> takes_a_step(headings.size());
  for (const ThreadStep& step : steps) takes_a_step[step.thread] = true;

  std::vector<std::vector<std::string>> rows(1);
  std::vector<std::size_t> column_of(headings.size());
  for (std::size_t thread = 0; thread < headings.size(); ++thread) {
    column_of[thread] = rows[0].size();
    if (takes_a_step[thread]) rows[0].push_back(headings[thread]);
  }
  const bool has_places =
      std::ranges::any_of(steps, [](auto& step) { return !step.place.empty(); });
  if (has_places) rows[0].emplace_back("source");

  for (const ThreadStep& step : steps) {
    std::istringstream lines(step.text);
    std::string place = step.place;
    for (std::string line; std::getline(lines, line); place.clear()) {
      std::vector<std::string> row(rows[0].size());
      row[column_of[step.thread]] = shortened(line, widest_cell);
      if (has_places) row.back() = place;
      rows.push_back(std::move(row));
    }
  }
  return table(rows);
}

}  // namespace seriatim::report
