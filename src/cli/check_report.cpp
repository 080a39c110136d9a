#include "cli/check_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace seriatim::cli {
namespace {

using report::counted;
using report::Field;

Field field_of(const Value& value) {
  const std::span<const Value> items = value.items();
  switch (value.kind()) {
    case Value::Kind::null:
      return {};
    case Value::Kind::boolean:
      return *value.boolean();
    case Value::Kind::integer:
      return value.integer() ? Field(*value.integer()) : Field(std::stoull(value.to_json()));
    case Value::Kind::real:
      return *value.real();
    case Value::Kind::string:
      return value.text();
    case Value::Kind::array: {
      Field::List list;
      for (const Value& item : items) list.push_back(field_of(item));
      return list;
    }
    default: {
      report::Fields members;
      for (std::size_t i = 0; i < items.size(); i += 2) {
        members.emplace_back(items[i].is_string() ? items[i].text() : items[i].to_json(),
                             field_of(items[i + 1]));
      }
      return members;
    }
  }
}

// Each operation is a record of Seriatim's own format, so that the list is a history itself.
Field records_of(const History<>& history, std::span<const OperationIndex> ids) {
  Field::List records;
  for (const OperationIndex id : ids) {
    const Operation<>& operation = history[id];
    report::Fields record = {{"line", operation.line},
                             {"process", field_of(operation.process)},
                             {"f", field_of(operation.input.f)},
                             {"key", field_of(operation.input.key)},
                             {"input", field_of(operation.input.input)},
                             {"call", operation.call}};
    if (operation.returned()) {
      record.emplace_back("output", field_of(operation.output));
      record.emplace_back("return", operation.ret);
    }
    records.emplace_back(std::move(record));
  }
  return records;
}

report::Finding finding_of(const std::string& input, const History<>& history,
                           const detail::Subject& subject, const Explanation& explanation) {
  report::Finding finding{
      .kind = "not-linearizable",
      .message = explanation.sentence,
      // The input may be a pipe, compressed, or one huge line, so it is not read again.
      .where = {.file = input,
                .line = static_cast<int>(history[explanation.culprit].line),
                .text = report::shortened(subject.describe(explanation.culprit), 100)},
      .evidence = explanation.drawing,
      .fields = {{"operations", records_of(history, explanation.operations)},
                 {"context", records_of(history, explanation.context)},
                 {"states", Field::List(explanation.states.begin(), explanation.states.end())},
                 {"earliest", explanation.earliest},
                 {"minimal", explanation.minimal}}};
  if (!explanation.minimal && explanation.operations.size() > 2) {
    finding.notes.emplace_back(
        "shrinking used up its budget, so fewer operations may show this too");
  } else if (!explanation.earliest) {
    finding.notes.emplace_back(
        "shrinking used up its budget, so the history may also fail earlier");
  }
  return finding;
}

std::string summary_of(const History<>& history, const CheckResult& result) {
  if (history.empty()) return "linearizable, but only because no operation took effect";
  const std::string operations = counted(history.size(), "operation");
  const auto count = [&](Verdict verdict) {
    return static_cast<std::uint64_t>(
        std::ranges::count(result.partitions, verdict, &Partition::verdict));
  };
  const std::string objects = counted(result.partitions.size(), "independent object");
  if (result.verdict == Verdict::holds) {
    const auto finished =
        static_cast<std::size_t>(std::ranges::count_if(history, &Operation<>::returned));
    std::string text = "linearizable: " + operations;
    if (result.partitions.size() > 1) text += " on " + objects;
    if (finished < history.size()) {
      text += fmt::format(", of which {} never returned",
                          report::with_commas(history.size() - finished));
    }
    return text;
  }
  std::size_t ordered = 0;
  for (const Partition& partition : result.partitions) ordered += partition.order.size();
  std::string text =
      result.verdict == Verdict::violated
          ? "not linearizable: " + operations
          : fmt::format("{} of {} put in order", report::with_commas(ordered), operations);
  if (result.partitions.size() == 1) return text;
  text += " on " + objects;
  for (const Verdict verdict : {Verdict::violated, Verdict::holds, Verdict::unknown}) {
    if (count(verdict) == 0) continue;
    text += fmt::format(", {} {}", report::with_commas(count(verdict)),
                        verdict == Verdict::violated ? "violated"
                        : verdict == Verdict::holds  ? "fine"
                                                     : "undecided");
  }
  return text;
}

void add_order(const History<>& history, const detail::Subject& subject, const CheckResult& result,
               report::Report& report) {
  Field::List lines;
  report.appendix =
      result.verdict == Verdict::holds ? "The linearization:\n" : "The longest order found:\n";
  for (const OperationIndex id : detail::linearization(subject, result)) {
    const std::string key = result.partitions.size() > 1 ? subject.describe_key(id) : "";
    lines.emplace_back(history[id].line);
    report.appendix += fmt::format("line {}: {}{}\n", history[id].line, subject.describe(id),
                                   key.empty() ? "" : " on " + key);
  }
  report.fields.emplace_back("order", std::move(lines));
}

}  // namespace

report::Report report_of_check(const std::string& input, const AnyModel& model,
                               const History<>& history, const CheckResult& result,
                               bool with_order) {
  const std::unique_ptr<detail::Subject> subject = model.bind(history);
  report::Report report{.input = input,
                        .verdict = result.verdict,
                        .summary = summary_of(history, result),
                        .seconds = result.seconds,
                        .fields = {{"operations", history.size()}}};
  for (const Explanation& explanation : result.explanations) {
    report.findings.push_back(finding_of(input, history, *subject, explanation));
  }
  if (!result.explanations.empty())
    report.fields.emplace_back("explanation_seconds", result.explanation_seconds);
  if (result.verdict == Verdict::unknown) {
    report.findings.push_back(
        {.verdict = Verdict::unknown, .kind = "limit", .message = result.reason});
  }
  if (with_order) add_order(history, *subject, result, report);
  return report;
}

}  // namespace seriatim::cli
