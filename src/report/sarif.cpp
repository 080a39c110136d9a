#include <fmt/core.h>

#include <cctype>

#include "report/report.hpp"

namespace seriatim::report {
namespace {

using List = Field::List;

Fields member(const char* name, Field value) { return {{name, std::move(value)}}; }

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool is_plain = std::isalnum(c) || c == '/' || c == '.' || c == '-' || c == '_';
    uri += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Fields location_of(const Report& report, const Location& where, const std::string& label) {
  Fields physical = member("artifactLocation",
                           member("uri", uri_of(where.file.empty() ? report.input : where.file)));
  if (where.line > 0) {
    Fields region = member("startLine", where.line);
    if (where.column > 0) region.emplace_back("startColumn", where.column);
    physical.emplace_back("region", std::move(region));
  }
  Fields location = member("physicalLocation", std::move(physical));
  if (!label.empty()) location.emplace_back("message", member("text", label));
  return location;
}

Fields result_of(const Report& report, const Finding& finding) {
  List related;
  for (const Label& label : finding.related) {
    Fields location = location_of(report, label.where, label.text);
    location.emplace_back("id", related.size());
    related.emplace_back(std::move(location));
  }
  std::string text = finding.message;
  if (!finding.evidence.empty()) text += "\n\n" + finding.evidence;
  const bool is_certain = finding.verdict == Verdict::violated || finding.verdict == Verdict::error;
  return {{"ruleId", finding.kind},
          {"level", is_certain ? "error" : "warning"},
          {"message", member("text", text)},
          {"locations", List(1, location_of(report, finding.where, finding.label))},
          {"relatedLocations", std::move(related)}};
}

}  // namespace

std::string to_sarif(const std::vector<Report>& reports) {
  List results;
  for (const Report& report : reports) {
    for (const Finding& finding : report.findings) results.emplace_back(result_of(report, finding));
    // An empty log would read as a pass.
    if (report.findings.empty() && report.verdict != Verdict::holds) {
      results.emplace_back(result_of(report, {.verdict = report.verdict,
                                              .kind = std::string(name_of(report.verdict)),
                                              .message = report.summary}));
    }
  }
  const Fields driver = {{"name", "Seriatim"}, {"version", SERIATIM_VERSION}};
  const Fields run = {{"tool", member("driver", driver)}, {"results", std::move(results)}};
  const Fields log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", List(1, run)}};
  return to_json(Field(log)) + '\n';
}

}  // namespace seriatim::report
