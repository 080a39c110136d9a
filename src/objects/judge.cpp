// Under SC an execution is wrong if any of its interleavings is, by real time. Weak memory has no
// real time, so there it is wrong only if no order agrees with happens-before.
#include "objects/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/columns.hpp"
#include "seriatim/history_file.hpp"

namespace seriatim::objects {
namespace {

std::string name_of_place(const Scenario& scenario, std::size_t step) {
  if (const auto thread = scenario.thread_of(step)) return fmt::format("thread {}", *thread + 1);
  return "main";
}

History<> history_of(const ObjectDescription& object, const Scenario& scenario,
                     const Results& results, const Timing& timing) {
  History<> history;
  for (std::size_t step = 0; step < results.size(); ++step) {
    if (failed_spuriously(object, scenario.steps[step], results[step])) continue;
    history.push_back({.process = name_of_place(scenario, step),
                       .input = call_of(object, scenario.steps[step]),
                       .output = results[step],
                       .call = std::ranges::find(timing, call_event(step)) - timing.begin(),
                       .ret = std::ranges::find(timing, return_event(step)) - timing.begin()});
  }
  return history;
}

}  // namespace

std::optional<Accusation> judge(const ObjectDescription& object, const AnyModel& model,
                                const Scenario& scenario, Observation observation,
                                MemoryModel memory_model, const Limits& limits) {
  const auto check_timing = [&](const Timing& timing, bool explain) {
    const History<> history = history_of(object, scenario, observation.results, timing);
    if (history.empty()) return CheckResult{.verdict = Verdict::holds};
    CheckResult result = check(model, history, {.limits = limits, .explain = explain});
    if (result.verdict == Verdict::unknown) throw LimitReached(result.reason);
    return result;
  };
  const auto fits = [&](const Timing& timing) { return bool(check_timing(timing, false)); };

  const bool has_real_time = memory_model == MemoryModel::sc;
  const std::vector<Timing> timings =
      has_real_time ? strictest_timings(observation.order) : loosest_timings(observation.order);
  const auto wrong = std::ranges::find_if_not(timings, fits);
  if (wrong == timings.end()) return std::nullopt;
  if (!has_real_time && std::ranges::any_of(timings, fits)) return std::nullopt;

  observation.scenario = 0;  // It will be explored alone.
  Accusation accusation{.observation = observation.to_text(),
                        .timing = *wrong,
                        .details = scenario_table(object, scenario, observation.results)};
  if (timings.size() > 1 && !has_real_time) {
    // The reason that one timing fails is not the reason that the others do.
    accusation.timing.clear();
    accusation.message =
        "no order of these calls gives their results, even if each need follow only those that "
        "happen before it.";
    return accusation;
  }
  const CheckResult explained = check_timing(*wrong, true);
  accusation.message = explained.reason;
  if (!explained.explanations.empty())
    accusation.details += '\n' + explained.explanations[0].drawing;
  return accusation;
}

std::string scenario_table(const ObjectDescription& object, const Scenario& scenario,
                           const Results& results) {
  std::vector<std::vector<std::string>> rows(1);
  const auto add_column = [&](std::string heading, std::size_t from, std::size_t to) {
    if (from == to) return;
    const std::size_t column = rows[0].size();
    rows[0].push_back(std::move(heading));
    rows.resize(std::max(rows.size(), 1 + to - from));
    for (std::vector<std::string>& row : rows) row.resize(column + 1);
    for (std::size_t step = from; step < to; ++step) {
      rows[1 + step - from][column] =
          describe(object, scenario.steps[step], results.empty() ? nullptr : &results[step]);
    }
  };
  add_column(scenario.threads() > 0 ? "set-up" : "one thread", 0, scenario.starts.front());
  for (std::size_t thread = 0; thread < scenario.threads(); ++thread) {
    const std::size_t start = scenario.starts[thread];
    add_column(name_of_place(scenario, start), start, scenario.starts[thread + 1]);
  }
  add_column("afterwards", scenario.starts.back(), scenario.steps.size());
  return report::table(rows);
}

}  // namespace seriatim::objects
