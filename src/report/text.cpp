#include <fmt/core.h>

#include "report/excerpt.hpp"
#include "report/report.hpp"
#include "report/style.hpp"
#include "report/wording.hpp"

namespace seriatim::report {
namespace {

std::string indented(std::string_view lines) {
  std::string out;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if (!line.empty()) out.append("  ").append(printable(line));
    out += '\n';
  }
  return out;
}

std::string to_text(const Finding& finding, SourceLines& sources, const Style& style) {
  std::string out = fmt::format("{}: {}\n", style.of(finding.verdict, name_of(finding.verdict)),
                                style.strong(printable(finding.message)));
  out += excerpts_of(finding, sources, style);
  if (!finding.evidence.empty()) out += '\n' + indented(finding.evidence);
  if (!finding.evidence.empty() && !finding.notes.empty()) out += '\n';
  for (const std::string& note : finding.notes) out += indented("note: " + note);
  return out;
}

}  // namespace

std::string to_text(const Report& report, bool colour) {
  const Style style(colour);
  SourceLines sources;
  std::string out;
  for (const Finding& finding : report.findings) {
    if (!out.empty()) out += '\n';
    out += to_text(finding, sources, style);
  }
  if (report.summary.empty() && !report.findings.empty()) return out + indented(report.appendix);
  if (!out.empty()) out += '\n';
  out += fmt::format("{}: {}", printable(report.input),
                     style.of(report.verdict, name_of(report.verdict)));
  if (!report.summary.empty()) out += ": " + printable(report.summary);
  out += fmt::format(" ({})\n", describe_seconds(report.seconds));
  return out + indented(report.appendix);
}

}  // namespace seriatim::report
