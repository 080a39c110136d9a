// The program that is explored. This file is not instrumented, so it adds no steps but its marks.
#include "objects/perform.hpp"

#include <thread>

namespace seriatim::objects {
namespace {

class Performance {
 public:
  Performance(const ObjectDescription& object, const Scenario& scenario, bool labelled)
      : object_(object),
        scenario_(scenario),
        labelled_(labelled),
        results_(scenario.steps.size()),
        marks_(2 * scenario.steps.size()),
        instance_(object.create()) {
    perform(0, scenario.starts.front());
    std::vector<std::thread> threads;
    threads.reserve(scenario.threads());
    for (std::size_t thread = 0; thread < scenario.threads(); ++thread) {
      threads.emplace_back(&Performance::perform, this, scenario.starts[thread],
                           scenario.starts[thread + 1]);
    }
    for (std::thread& thread : threads) thread.join();
    perform(scenario.starts.back(), scenario.steps.size());
  }

  Observation observe(std::size_t scenario, MemoryModel model) const {
    const auto is_before = model == MemoryModel::sc ? always_before : happens_before;
    EventOrder order(marks_.size());
    for (std::size_t later = 0; later < marks_.size(); ++later) {
      for (std::size_t earlier = 0; earlier < marks_.size(); ++earlier) {
        if (earlier != later && is_before(marks_[earlier], marks_[later])) {
          order[later] |= std::uint64_t{1} << earlier;
        }
      }
    }
    return {scenario, results_, std::move(order)};
  }

  [[noreturn]] void confess(const Accusation& accusation) const {
    std::vector<std::pair<Mark, Mark>> order;
    for (std::size_t place = 1; place < accusation.timing.size(); ++place) {
      order.emplace_back(marks_[accusation.timing[place - 1]], marks_[accusation.timing[place]]);
    }
    fail("not-linearizable", accusation.message, accusation.details, order);
  }

 private:
  void perform(std::size_t from, std::size_t to) {
    for (std::size_t place = from; place < to; ++place) {
      const Step& step = scenario_.steps[place];
      marks_[call_event(place)] = mark(labelled_ ? "call " + describe(object_, step) : "");
      results_[place] = object_.operations[step.operation].perform(instance_.get(), step.arguments);
      marks_[return_event(place)] =
          mark(labelled_ ? "done " + describe(object_, step, &results_[place]) : "");
    }
  }

  const ObjectDescription& object_;
  const Scenario& scenario_;
  const bool labelled_;
  Results results_;
  std::vector<Mark> marks_;
  const std::shared_ptr<void> instance_;
};

}  // namespace

std::string Observation::to_text() const {
  return Value::array({scenario, Value::array(results), Value::array({order.begin(), order.end()})})
      .to_json();
}

Observation Observation::from_text(const std::string& text) {
  const Value whole = Value::parse(text);
  const std::span<const Value> parts = whole.items();
  Observation observation{.scenario = static_cast<std::size_t>(*parts[0].integer()),
                          .results = {parts[1].items().begin(), parts[1].items().end()}};
  for (const Value& earlier : parts[2].items()) observation.order.push_back(*earlier.integer());
  return observation;
}

Exploration explore_scenarios(const ObjectDescription& object, std::span<const Scenario> scenarios,
                              const ExploreOptions& options, const Accusation* accusation) {
  const auto program = [&] {
    const unsigned chosen = scenarios.size() > 1 ? choose(scenarios.size()) : 0;
    const Performance performance(object, scenarios[chosen], options.explains);
    const std::string observation = performance.observe(chosen, options.memory_model).to_text();
    if (!accusation) return outcome(observation);
    if (observation == accusation->observation) performance.confess(*accusation);
  };
  return seriatim::explore(program, options);
}

}  // namespace seriatim::objects
