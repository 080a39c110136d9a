#include "runtime/host/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "report/columns.hpp"
#include "report/excerpt.hpp"
#include "report/wording.hpp"

namespace seriatim::runtime {

namespace {

using report::counted;

std::string shown_path(const std::string& file) {
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored).string() + '/';
  return here.size() > 1 && file.starts_with(here) ? file.substr(here.size()) : file;
}

std::string margin_of(const Place& place) {
  if (place.file.empty()) return "";
  return fmt::format("{}:{}", std::filesystem::path(place.file).filename().string(), place.line);
}

std::vector<std::string> thread_names(const Problem& problem) {
  std::vector<std::string> names;
  for (const TraceRow& row : problem.trace) {
    while (names.size() <= row.thread) names.push_back(thread_name(names.size()));
  }
  return names;
}

std::string ended(std::string text) {
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

std::string evidence_of(const Problem& problem) {
  constexpr std::size_t most_output = 4000;
  std::vector<report::ThreadStep> steps;
  for (const TraceRow& row : problem.trace)
    steps.push_back({row.thread, row.text, margin_of(row.place)});
  std::string evidence = ended(problem.details);
  const auto add = [&](const std::string& part) {
    evidence += (evidence.empty() ? "" : "\n") + part;
  };
  if (!steps.empty()) add(report::thread_columns(thread_names(problem), steps));
  const std::size_t skipped = problem.output.size() - std::min(problem.output.size(), most_output);
  if (!problem.output.empty())
    add("This execution printed:\n" +
        ended((skipped != 0 ? "…" : "") + problem.output.substr(skipped)));
  return evidence;
}

report::Finding finding_of(const Problem& problem) {
  report::Finding finding{.verdict = problem.verdict,
                          .kind = problem.kind,
                          .message = problem.message,
                          .evidence = evidence_of(problem),
                          .notes = problem.notes};
  for (const Place& place : problem.places)
    finding.related.push_back({{shown_path(place.file), place.line}, place.label});
  if (!finding.related.empty()) {
    finding.where = finding.related.front().where;
    finding.label = finding.related.front().text;
    finding.related.erase(finding.related.begin());
  }
  report::Field::List trace;
  for (const TraceRow& row : problem.trace) {
    trace.emplace_back(report::Fields{{"thread", row.thread},
                                      {"text", row.text},
                                      {"file", shown_path(row.place.file)},
                                      {"line", row.place.line}});
  }
  if (!trace.empty()) finding.fields.emplace_back("trace", std::move(trace));
  return finding;
}

// Why a search that found nothing wrong has still not shown that nothing is.
std::optional<report::Finding> shortfall_of(const ExploreOptions& options, const Result& result) {
  const Tally& tally = result.status.tally;
  const auto unknown = [](const char* kind, std::string message) {
    return report::Finding{Verdict::unknown, kind, std::move(message)};
  };
  if (result.cut_short) return unknown("limit", *result.cut_short);
  if (!result.status.problems.empty()) return std::nullopt;
  if (!result.status.work.empty() || tally.cut != 0)
    return unknown("limit", "the search was stopped before its end");
  if (!options.replay.empty())
    return unknown("bounded", "the replayed execution does not fail, and no other was run");
  if (options.samples)
    return unknown("bounded", "none of the random executions fails; the rest were not explored");
  if (options.preemptions) {
    return unknown("bounded",
                   fmt::format("no schedule with at most {} fails; the rest were not explored",
                               counted(*options.preemptions, "preemption")));
  }
  if (tally.executions == 0)
    return unknown("vacuous", "no execution completes: each one fails an assumption");
  return std::nullopt;
}

std::string outcomes_table(const Tally& tally) {
  std::vector<std::vector<std::string>> rows = {{"executions", "outcome"}};
  for (auto [text, count] : std::vector<std::pair<std::string, std::uint64_t>>(
           tally.outcomes.begin(), tally.outcomes.end())) {
    for (std::size_t at = 0; (at = text.find('\n', at)) != text.npos;) text.replace(at, 1, "\\n");
    rows.push_back({report::with_commas(count), text});
  }
  return report::table(rows);
}

}  // namespace

const Problem* worst_problem(const Status& status) {
  const auto worst = std::ranges::max_element(status.problems, {}, &Problem::verdict);
  return worst != status.problems.end() ? &*worst : nullptr;
}

report::Report report_of(const std::string& input, const ExploreOptions& options,
                         const Result& result,
                         const std::function<std::string(const std::string& token)>& replay_note) {
  const Status& status = result.status;
  const Tally& tally = status.tally;
  const bool is_sc = options.memory_model == MemoryModel::sc;
  report::Report report{.input = input, .verdict = Verdict::holds, .seconds = status.seconds};
  report.fields = {{"executions", tally.executions},
                   {"blocked", tally.blocked},
                   {"memory_model", is_sc ? "sc" : "rc11"}};

  const Problem* worst = worst_problem(status);
  for (const Problem& problem : status.problems) {
    if (problem.verdict != worst->verdict) continue;
    report.findings.push_back(finding_of(problem));
    if (problem.verdict == Verdict::violated && !problem.replay.empty()) {
      report.findings.back().notes.push_back(replay_note(problem.replay));
    }
  }
  if (worst != nullptr && !worst->replay.empty())
    report.fields.emplace_back("replay", worst->replay);
  if (worst == nullptr || worst->verdict == Verdict::unknown) {
    if (const auto shortfall = shortfall_of(options, result)) report.findings.push_back(*shortfall);
  }
  for (const report::Finding& finding : report.findings)
    report.verdict = seriatim::worst(report.verdict, finding.verdict);

  const bool are_schedules = options.preemptions || options.samples || status.lessons.has_invariant;
  const char* noun = are_schedules ? "schedule" : "execution";
  const std::string runs = counted(tally.executions, noun);
  const char* model = is_sc ? "SC" : "RC11";
  if (report.verdict == Verdict::holds) {
    const std::size_t suppressed =
        status.lessons.racy_code.size() + status.lessons.ignored_code.size();
    report.summary =
        fmt::format("{} under {}, with {}{}{}", runs, model, is_sc ? "" : "no load buffering and ",
                    options.spurious ? "one spurious failure or wake-up in a row"
                                     : "no spurious failure or wake-up",
                    suppressed != 0 ? "; suppressed races were found" : "");
  } else if (report.verdict == Verdict::violated) {
    report.summary = options.replay.empty() ? fmt::format("found under {}, in {} {}", model, noun,
                                                          report::with_commas(tally.executions + 1))
                                            : fmt::format("replayed under {}", model);
  } else if (report.verdict == Verdict::unknown) {
    report.summary = fmt::format("nothing wrong in {} under {}", runs, model);
  }

  if (!options.outcomes && tally.outcomes.empty()) return report;
  report.appendix = outcomes_table(tally);
  report.fields.emplace_back("outcomes",
                             report::Fields(tally.outcomes.begin(), tally.outcomes.end()));
  return report;
}

Timeline timeline_of(const report::Report& report, const Status& status) {
  Timeline timeline{report.input, report.verdict,
                    report.findings.empty() ? report.summary : report.findings.front().message};
  const Problem* problem = worst_problem(status);
  if (problem == nullptr) return timeline;
  timeline.lanes = thread_names(*problem);
  report::SourceLines sources;
  for (const TraceRow& row : problem->trace) {
    constexpr std::int64_t pitch = 10;
    const auto index = static_cast<std::uint32_t>(timeline.bars.size());
    const std::string details =
        fmt::format("{}\n{}", margin_of(row.place), sources.line(row.place.file, row.place.line));
    timeline.bars.push_back({.lane = static_cast<std::uint32_t>(row.thread),
                             .start = index * pitch,
                             .end = (index + 1) * pitch - 1,
                             .label = row.text,
                             .details = details});
    if (row.is_blamed) timeline.blamed.insert(timeline.blamed.begin(), index);
  }
  return timeline;
}

}  // namespace seriatim::runtime
