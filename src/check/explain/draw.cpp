#include <fmt/format.h>

#include <algorithm>

#include "check/explain/explain.hpp"
#include "report/wording.hpp"

namespace seriatim::checking {
namespace {

constexpr std::size_t most_rows = 12;
constexpr std::size_t widest_operation = 44;
constexpr std::size_t cells_per_event = 3;

// Only the order of the events is drawn, not the distance between them. At the same time, calls
// come first: such operations overlap.
using Event = std::pair<Time, bool>;

std::string bar(std::span<const Event> events, detail::Interval interval) {
  const auto column = [&](Event event) {
    return static_cast<std::size_t>(std::ranges::lower_bound(events, event) - events.begin()) *
           (events.size() > most_rows ? cells_per_event - 1 : cells_per_event);
  };
  const bool returned = interval.ret != never;
  const std::size_t from = column({interval.call, false});
  const std::size_t to = column({interval.ret, true});
  std::string text = std::string(from, ' ') + "├";
  for (std::size_t cell = from + 1; cell < to; ++cell) text += returned ? "─" : "╌";
  return text + (returned ? "┤" : "╌");
}

}  // namespace

std::string draw(const Subject& subject, const Explanation& explanation) {
  std::vector<Index> rows = explanation.operations;
  std::erase(rows, explanation.culprit);
  const std::size_t omitted = rows.size() - std::min(rows.size(), most_rows - 1);
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(omitted));
  rows.push_back(explanation.culprit);
  rows.insert(rows.end(), explanation.context.begin(), explanation.context.end());
  std::ranges::sort(rows, {}, [&](Index id) { return std::pair(subject.interval(id).call, id); });

  std::vector<Event> events;
  for (const Index id : rows) {
    events.emplace_back(subject.interval(id).call, false);
    if (subject.interval(id).ret != never) events.emplace_back(subject.interval(id).ret, true);
  }
  std::ranges::sort(events);
  events.erase(std::ranges::unique(events).begin(), events.end());

  std::vector<std::array<std::string, 4>> cells = {
      {subject.origin(explanation.culprit).line != 0 ? "line" : "#", "process", "operation",
       "time →"}};
  for (const Index id : rows) {
    const auto [process, metadata, line] = subject.origin(id);
    const char* remark = id == explanation.culprit           ? "  ← fails"
                         : subject.interval(id).ret == never ? "  never returned"
                                                             : "";
    cells.push_back(
        {std::to_string(line != 0 ? line : id),
         report::shortened(process.is_string() ? process.text() : process.to_json(), 16),
         report::shortened(subject.describe(id), widest_operation),
         bar(events, subject.interval(id)) + remark});
  }
  std::array<std::size_t, 3> widths{};
  for (const auto& row : cells) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], report::width_of(row[i]));
    }
  }
  std::string text;
  for (const auto& row : cells) {
    for (std::size_t i = 0; i < widths.size(); ++i) text += report::padded(row[i], widths[i] + 2);
    text += row.back() + '\n';
  }
  if (omitted > 0) text += fmt::format("and {}\n", report::counted(omitted, "earlier operation"));
  if (!explanation.states.empty()) {
    text +=
        fmt::format("\nStates that it could have met: {}\n", fmt::join(explanation.states, "; "));
  }
  return text;
}

}  // namespace seriatim::checking
