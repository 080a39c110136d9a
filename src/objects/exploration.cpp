// Explores the scenarios in order of size, so that the first to fail is a smallest one.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "objects/debugging.hpp"
#include "objects/judge.hpp"
#include "objects/results.hpp"
#include "report/wording.hpp"

namespace seriatim::objects {
namespace {

using report::counted;

// The kind of a sampled or bounded exploration that did all it was asked to.
constexpr std::string_view partial = "bounded";

// Ends the test, from however deep in the scenarios or in `check`.
struct Ending {
  ObjectResult result;
};

class ScenarioSearch {
 public:
  ScenarioSearch(const ObjectDescription& object, const ScenarioBounds& bounds,
                 const ExploreOptions& options)
      : object_(object),
        bounds_(bounds),
        options_(options),
        budget_(options.limits),
        model_(
            specification_of(object, [this](const auto& steps) { return run_in_sequence(steps); })),
        was_explored_(object.operations.size()) {
    if (bounds.operations == 0 || bounds.operations > most_operations) {
      throw std::invalid_argument(
          fmt::format("a scenario has from 1 to {} operations", most_operations));
    }
    if (!options.replay.empty() || options.outcomes) {
      throw std::invalid_argument("an object test takes neither `replay` nor `outcomes`");
    }
  }

  ObjectResult run() {
    ObjectResult result;
    try {
      if (const auto scenario = scenario_to_debug(object_))
        explore_batch({*scenario}, MemoryModel::sc);
      for (unsigned size = 1; size <= bounds_.operations; ++size) {
        explore_size(size, MemoryModel::sc);
        if (options_.memory_model != MemoryModel::sc) explore_size(size, options_.memory_model);
      }
      result = conclusion();
    } catch (Ending& ending) {
      result = std::move(ending.result);
    }
    result.scenarios = scenarios_;
    result.executions = executions_;
    return result;
  }

 private:
  void explore_size(unsigned size, MemoryModel memory_model) {
    // An exploration costs a process, which is more than most scenarios do.
    const std::size_t batch_size = options_.samples ? 1 : 256;
    const bool is_first_pass = memory_model == MemoryModel::sc;
    std::vector<Scenario> batch;
    for_each_scenario(object_, bounds_, size, [&](const Scenario& scenario) {
      if (const auto reason = budget_.exhausted()) stop_at_limit(*reason, size);
      if ((object_.model || any_operation_blocks(object_)) &&
          !always_finishes(object_, model_, scenario)) {
        left_out_ += is_first_pass;
        return;
      }
      scenarios_ += is_first_pass;
      for (const Step& step : scenario.steps) was_explored_[step.operation] = true;
      batch.push_back(scenario);
      if (batch.size() == batch_size) explore_batch(std::exchange(batch, {}), memory_model);
    });
    if (!batch.empty()) explore_batch(batch, memory_model);
  }

  void explore_batch(const std::vector<Scenario>& batch, MemoryModel memory_model) {
    const Exploration found = explore_scenarios(object_, batch, options_for(memory_model));
    if (!found.holds() && found.kind != partial && batch.size() > 1 && !budget_.exhausted()) {
      for (const Scenario& scenario : batch) explore_batch({scenario}, memory_model);
      doubt(found.kind, found.message);
      return;
    }
    executions_ += found.executions;
    if (found.verdict > Verdict::unknown)
      stop_at_finding(batch[0], options_for(memory_model), found);

    std::vector<std::vector<Observation>> observed(batch.size());
    for (const auto& [text, count] : found.outcomes) {
      Observation observation = Observation::from_text(text);
      observed[observation.scenario].push_back(std::move(observation));
    }
    for (std::size_t index = 0; index < batch.size(); ++index) {
      if (found.holds() && batch[index].threads() == 0 && observed[index].size() == 1) {
        sequences_.try_emplace(batch[index].steps, 1, observed[index][0].results);
      }
      for (const Observation& observation : observed[index]) {
        judge_one(batch[index], observation, memory_model);
      }
      if (found.holds() && observed[index].empty())
        doubt("", "a scenario has no complete execution");
    }
    if (const auto reason = budget_.exhausted()) stop_at_limit(*reason, batch[0].steps.size());
    if (!found.holds()) doubt(found.kind, found.message);
  }

  void judge_one(const Scenario& scenario, const Observation& observation,
                 MemoryModel memory_model) {
    ExploreOptions options = options_for(memory_model);
    Limits one_thread = options.limits;
    one_thread.jobs = 1;
    const auto accusation = judge(object_, model_, scenario, observation, memory_model, one_thread);
    if (!accusation) return;
    ObjectResult result =
        result_of(Verdict::violated, "not-linearizable", accusation->message, accusation->details);
    options.explains = true;
    const Exploration again = explore_scenarios(object_, {&scenario, 1}, options, &*accusation);
    if (again.kind == result.kind) result.report = naming_scenario(again.text, scenario);
    result.failing_operations = scenario.steps.size();
    throw Ending{std::move(result)};
  }

  std::vector<Results> run_in_sequence(const std::vector<Step>& steps) {
    if (const auto known = sequences_.find(steps); known != sequences_.end()) return known->second;
    const Scenario scenario{.steps = steps, .starts = {steps.size()}};
    ExploreOptions options = options_for(MemoryModel::sc);
    options.spurious = false;
    options.preemptions = std::nullopt;
    options.samples = std::nullopt;
    const Exploration found = explore_scenarios(object_, {&scenario, 1}, options);
    const bool waits = found.kind == "deadlock" || found.kind == "livelock";
    if (waits && object_.operations[steps.back().operation].may_block) return {};
    if (!found.holds()) stop_at_finding(scenario, options, found);
    std::vector<Results> results;
    for (const auto& [text, count] : found.outcomes)
      results.push_back(Observation::from_text(text).results);
    return results;
  }

  ExploreOptions options_for(MemoryModel memory_model) const {
    ExploreOptions options = options_;
    options.memory_model = memory_model;
    options.explains = false;
    options.limits = remainder(options_.limits, budget_);
    return options;
  }

  [[noreturn]] void stop_at_finding(const Scenario& scenario, ExploreOptions options,
                                    const Exploration& found) const {
    options.explains = true;
    const Exploration again = explore_scenarios(object_, {&scenario, 1}, options);
    const Exploration& shown = again.verdict == found.verdict ? again : found;
    ObjectResult result = result_of(shown.verdict, shown.kind, shown.message);
    result.report = fmt::format("{}\nThe scenario:\n\n{}", naming_scenario(shown.text, scenario),
                                scenario_table(object_, scenario));
    result.failing_operations = shown.verdict == Verdict::violated ? scenario.steps.size() : 0;
    throw Ending{std::move(result)};
  }

  [[noreturn]] static void stop_at_limit(const std::string& reason, std::size_t size) {
    throw Ending{result_of(Verdict::unknown, "limit",
                           fmt::format("{}, among the scenarios of {}; no smaller one failed",
                                       reason, counted(size, "operation")))};
  }

  // The search goes on, since a violation elsewhere is the better answer.
  void doubt(const std::string& kind, const std::string& reason) {
    if (!doubt_ || doubt_->kind == partial) doubt_ = result_of(Verdict::unknown, kind, reason);
  }

  ObjectResult conclusion() {
    for (std::size_t index = 0; index < was_explored_.size(); ++index) {
      if (was_explored_[index]) continue;
      doubt("", fmt::format(
                    "by the specification, every scenario with {} may wait for ever or is illegal",
                    object_.operations[index].name));
    }
    std::string covered = fmt::format("{} of up to {} on up to {}", counted(scenarios_, "scenario"),
                                      counted(bounds_.operations, "operation"),
                                      counted(std::max(bounds_.threads, 1U), "thread"));
    for (const auto& [bound, place] : {std::pair(bounds_.before, "in the set-up"),
                                       {bounds_.per_thread, "on a thread"},
                                       {bounds_.after, "afterwards"}}) {
      if (bound < bounds_.operations) covered += fmt::format(", at most {} {}", bound, place);
    }
    covered += fmt::format(" ({} under {})", counted(executions_, "execution"),
                           options_.memory_model == MemoryModel::sc ? "SC" : "SC and RC11");
    if (left_out_ > 0) {
      covered += fmt::format("; {} left out, which the specification does not always let finish",
                             counted(left_out_, "scenario"));
    }
    ObjectResult result =
        doubt_ ? result_of(Verdict::unknown, doubt_->kind,
                           fmt::format("{}; nothing failed in {}", doubt_->message, covered))
               : result_of(Verdict::holds, "", "linearizable in all " + covered);
    result.passed = !doubt_ || doubt_->kind == partial;
    return result;
  }

  const ObjectDescription& object_;
  const ScenarioBounds bounds_;
  const ExploreOptions options_;
  const system::Budget budget_;
  const AnyModel model_;
  std::map<std::vector<Step>, std::vector<Results>> sequences_;  // What one thread was seen to get.
  std::vector<bool> was_explored_;
  std::optional<ObjectResult> doubt_;
  std::uint64_t scenarios_ = 0;
  std::uint64_t left_out_ = 0;
  std::uint64_t executions_ = 0;
};

}  // namespace
}  // namespace seriatim::objects

seriatim::ObjectResult seriatim::detail::explore(const ObjectDescription& object,
                                                 const ScenarioBounds& bounds,
                                                 const ExploreOptions& options) {
  return objects::guarded([&] { return objects::ScenarioSearch(object, bounds, options).run(); });
}
