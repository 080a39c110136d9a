#include "civl/syntax/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "report/wording.hpp"

namespace seriatim::civl {
namespace {

constexpr std::size_t most_findings = 100;
constexpr std::size_t longest_quote = 70;

}  // namespace

std::uint32_t Sources::add(Source source) {
  if (source.text.starts_with("\xEF\xBB\xBF")) source.text.erase(0, 3);
  Entry entry{std::move(source), {0}};
  const std::string& text = entry.source.text;
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') entry.line_starts.push_back(i + 1);
  }
  entries_.push_back(std::move(entry));
  return static_cast<std::uint32_t>(entries_.size() - 1);
}

report::Location Sources::locate(Span span) const {
  const Entry& entry = entries_[span.source];
  const auto next = std::ranges::upper_bound(entry.line_starts, span.begin);
  const std::uint32_t start = *(next - 1);
  const std::string& text = entry.source.text;
  const std::size_t end = std::min(text.find_first_of("\r\n", span.begin), text.size());
  return {.file = entry.source.name,
          .line = static_cast<int>(next - entry.line_starts.begin()),
          .column = static_cast<int>(span.begin - start + 1),
          .length = static_cast<int>(std::min<std::size_t>(span.end, end) - span.begin),
          .text = text.substr(start, end - start)};
}

std::string Sources::place(Span span) const {
  const Entry& entry = entries_[span.source];
  const std::string& name = entry.source.name;
  const auto line =
      std::ranges::upper_bound(entry.line_starts, span.begin) - entry.line_starts.begin();
  return fmt::format("{}:{}", name.substr(name.rfind('/') + 1), line);
}

std::string Sources::quote(Span span) const {
  std::string quoted;
  const std::string& text = entries_[span.source].source.text;
  for (std::uint32_t i = span.begin; i < span.end && quoted.size() < 4 * longest_quote; ++i) {
    if (!std::isspace(static_cast<unsigned char>(text[i]))) {
      quoted += text[i];
    } else if (!quoted.ends_with(' ')) {
      quoted += ' ';
    }
  }
  if (quoted.ends_with(';')) quoted.pop_back();
  return report::shortened(quoted, longest_quote);
}

report::Finding& Diagnostics::add(Verdict verdict, std::string kind, Span where,
                                  std::string message) {
  const bool full = findings_.size() >= most_findings && verdict <= worst_;
  worst_ = worst(worst_, verdict);
  if (full || !seen_.emplace(where, message).second) return discarded_ = {};
  return findings_.emplace_back(report::Finding{.verdict = verdict,
                                                .kind = std::move(kind),
                                                .message = std::move(message),
                                                .where = sources_.locate(where)});
}

std::vector<report::Finding> Diagnostics::take() {
  std::ranges::stable_sort(findings_, {}, [](const report::Finding& finding) {
    return std::tie(finding.where.file, finding.where.line);
  });
  return std::exchange(findings_, {});
}

}  // namespace seriatim::civl
