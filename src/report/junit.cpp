#include <fmt/core.h>

#include <algorithm>

#include "report/report.hpp"
#include "report/wording.hpp"

namespace seriatim::report {
namespace {

std::string escaped(std::string_view text) {
  std::string xml;
  for (const char c : printable(text)) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"';
    xml += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return xml;
}

std::string test_case(const std::string& suite, const Report& report) {
  std::string xml = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.6f}">)", suite,
                                escaped(report.input), report.seconds);
  if (report.verdict != Verdict::holds) {
    // An `unknown` is an error rather than a skip, which dashboards show as green.
    const std::string_view tag = report.verdict == Verdict::violated ? "failure" : "error";
    const std::string& cause =
        report.findings.empty() ? report.summary : report.findings[0].message;
    xml += fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", tag, name_of(report.verdict),
                       escaped(cause), escaped(to_text(report)));
  }
  return xml + "</testcase>\n";
}

}  // namespace

std::string to_junit(const std::string& command, const std::vector<Report>& reports) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(reports, verdict, &Report::verdict);
  };
  const std::string suite = "seriatim." + command;
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  xml += fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
                     suite, reports.size(), count(Verdict::violated),
                     count(Verdict::error) + count(Verdict::unknown));
  for (const Report& report : reports) xml += test_case(suite, report);
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace seriatim::report
