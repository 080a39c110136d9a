#pragma once

#include <string>
#include <vector>

#include "report/field.hpp"
#include "seriatim/verdict.hpp"

namespace seriatim::report {

// A place in a file. Lines and columns (in bytes) count from one; zero is "not known".
struct Location {
  std::string file = {};
  int line = 0;
  int column = 0;
  int length = 0;
  // The line's text, for input that cannot be read again (a pipe, a compressed file, a built-in
  // library). When empty, the excerpt comes from the file.
  std::string text = {};
};

struct Label {
  Location where = {};
  std::string text = {};
};

struct Finding {
  Verdict verdict = Verdict::violated;  // What this finding alone makes of the input.
  std::string kind = {};                // "data-race"
  std::string message = {};             // The cause, in one sentence.
  Location where = {};
  std::string label = {};  // A few words beside the caret.
  std::vector<Label> related = {};
  std::string evidence = {};            // Lines shown as they are: a trace, a timeline, values.
  std::vector<std::string> notes = {};  // What to do next.
  Fields fields = {};                   // More members for the finding's JSON.
};

// What an engine has to say about one input.
struct Report {
  std::string input = {};
  Verdict verdict = Verdict::unknown;
  std::string summary = {};  // What was shown or covered: "all 120 operations are linearizable".
  double seconds = 0;
  std::vector<Finding> findings = {};
  std::string appendix = {};  // Lines shown after the summary: outcomes, statistics, an order.
  Fields fields = {};         // More members for the report's JSON.
};

// The report of an input that could not be read or run.
inline Report failure(std::string input, Finding finding) {
  Report report{.input = std::move(input), .verdict = finding.verdict};
  report.findings.push_back(std::move(finding));
  return report;
}

// For people. Control characters in the user's text are shown, not sent to the terminal.
std::string to_text(const Report& report, bool colour = false);

// One object on one line, with its newline.
std::string to_json(const Report& report);

// A JUnit XML document with a test case for each input.
std::string to_junit(const std::string& command, const std::vector<Report>& reports);

// A SARIF 2.1.0 log with a result for each finding.
std::string to_sarif(const std::vector<Report>& reports);

}  // namespace seriatim::report
