// Runs random scenarios on real threads, records each, and checks the record.
#include <fmt/core.h>

#include <atomic>
#include <future>
#include <thread>

#include "objects/results.hpp"
#include "objects/specification.hpp"
#include "objects/timings.hpp"
#include "report/wording.hpp"
#include "seriatim/recorder.hpp"
#include "system/budget.hpp"

namespace seriatim::objects {
namespace {

// Threads that hang cannot be stopped, so they share the ownership of all that they use.
struct Round {
  ObjectDescription object;
  Scenario scenario;
  std::shared_ptr<void> instance = object.create();
  Recorder<Step, Value> recorder = {};
  std::atomic<std::size_t> ready = 0;

  void perform(std::size_t thread, Recorder<Step, Value>::Client& client) {
    // Waking from a sleep takes longer than most rounds, so that the threads would never meet.
    for (++ready; ready < scenario.threads();) std::this_thread::yield();
    for (std::size_t place = scenario.starts[thread]; place < scenario.starts[thread + 1];
         ++place) {
      const Step& step = scenario.steps[place];
      const ObjectOperation& operation = object.operations[step.operation];
      client.record(step, [&] { return operation.perform(instance.get(), step.arguments); });
    }
  }

  History<> history() const {
    History<> history;
    for (const Operation<Step, Value>& done : recorder.history()) {
      if (done.returned() && failed_spuriously(object, done.input, done.output)) continue;
      history.push_back(
          {done.process, call_of(object, done.input), done.output, done.call, done.ret});
    }
    return history;
  }
};

class Stress {
 public:
  Stress(const ObjectDescription& object, const StressOptions& options)
      : object_(object),
        options_(options),
        budget_(options.limits),
        model_(specification_of(object, [this](const auto& steps) { return run_here(steps); })),
        random_(options.seed) {
    const bool blocks = any_operation_blocks(object);
    if (options.operations == 0) options_.operations = blocks || !object.model ? 2 : 1000;
    if (options.threads == 0 || options.rounds == 0) {
      throw std::invalid_argument("a stress test needs at least one thread and one round");
    }
    if (blocks && !object.model) {
      throw std::invalid_argument("to stress operations that block, name a specification");
    }
    if (blocks && std::uint64_t{options.threads} * options_.operations > most_operations) {
      throw std::invalid_argument(fmt::format(
          "a round with operations that block has at most {} of them", most_operations));
    }
  }

  ObjectResult run() {
    std::uint64_t operations = 0;
    for (unsigned round = 1; round <= options_.rounds; ++round) {
      const auto current = std::make_shared<Round>(object_, next_scenario());
      std::optional<ObjectResult> failure = perform(current);
      if (!failure) failure = judge(current->history());
      if (failure) {
        failure->scenarios = failure->executions = round;
        failure->report += fmt::format("\nThis was round {} of seed {}.\n", round, options_.seed);
        return *failure;
      }
      operations += current->scenario.steps.size();
    }
    ObjectResult result = result_of(
        Verdict::unknown, "",
        fmt::format("{} in {} were linearizable, but a stress test only samples the schedules",
                    report::counted(operations, "operation"),
                    report::counted(options_.rounds, "round")));
    result.passed = true;
    result.scenarios = result.executions = options_.rounds;
    return result;
  }

 private:
  std::vector<Results> run_here(const std::vector<Step>& steps) const {
    const std::shared_ptr<void> instance = object_.create();
    Results results;
    for (const Step& step : steps) {
      results.push_back(object_.operations[step.operation].perform(instance.get(), step.arguments));
    }
    return {results};
  }

  Scenario next_scenario() {
    constexpr int most_attempts = 1'000'000;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      Scenario scenario = random_scenario(object_, options_.threads, options_.operations, random_);
      if (!any_operation_blocks(object_) || always_finishes(object_, model_, scenario))
        return scenario;
    }
    throw std::invalid_argument("by the specification, every round of this size may wait for ever");
  }

  // Returns what went wrong, if anything did.
  std::optional<ObjectResult> perform(const std::shared_ptr<Round>& round) const {
    std::vector<std::future<void>> ends;
    for (std::size_t thread = 0; thread < round->scenario.threads(); ++thread) {
      std::packaged_task task(
          [round, thread, &client = round->recorder.client()] { round->perform(thread, client); });
      ends.push_back(task.get_future());
      std::thread(std::move(task)).detach();
    }
    const double deadline = budget_.seconds_spent() + options_.patience.count();
    for (std::future<void>& end : ends) {
      std::optional<std::string> reason = budget_.exhausted();
      while (!reason && end.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        reason = budget_.exhausted();
        if (budget_.seconds_spent() > deadline) reason = describe_hang(*round);
      }
      if (reason) return result_of(Verdict::unknown, "limit", *reason);
      try {
        end.get();
      } catch (const std::exception& thrown) {
        return result_of(Verdict::violated, "exception",
                         fmt::format("an operation threw: {}", thrown.what()));
      }
    }
    return std::nullopt;
  }

  std::string describe_hang(const Round& round) const {
    std::string running;
    for (const Operation<Step, Value>& operation : round.recorder.history()) {
      if (!operation.returned()) running += ", " + describe(object_, operation.input);
    }
    return fmt::format("a round did not end within {}; still running: {}",
                       report::describe_seconds(options_.patience.count()),
                       running.empty() ? "nothing" : running.substr(2));
  }

  std::optional<ObjectResult> judge(const History<>& history) const {
    if (history.empty()) return std::nullopt;
    const CheckResult checked =
        check(model_, history, {.limits = remainder(options_.limits, budget_)});
    if (checked) return std::nullopt;
    if (checked.explanations.empty()) return result_of(checked.verdict, "limit", checked.reason);
    const Explanation& explanation = checked.explanations.front();
    ObjectResult result =
        result_of(Verdict::violated, "not-linearizable", checked.reason, explanation.drawing);
    result.failing_operations = explanation.operations.size();
    return result;
  }

  const ObjectDescription& object_;
  StressOptions options_;
  const system::Budget budget_;
  const AnyModel model_;
  std::mt19937_64 random_;
};

}  // namespace
}  // namespace seriatim::objects

seriatim::ObjectResult seriatim::detail::stress(const ObjectDescription& object,
                                                const StressOptions& options) {
  return objects::guarded([&] { return objects::Stress(object, options).run(); });
}
