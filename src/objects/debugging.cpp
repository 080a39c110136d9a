#include "objects/debugging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "objects/timings.hpp"
#include "runtime/protocol.hpp"

namespace seriatim::objects {
namespace {

// The starts, then the steps: "0,2,3/0,1,0,0/…".
constexpr char scenario_variable[] = "SERIATIM_SCENARIO";

template <class Number>
std::vector<Number> numbers_in(const std::string& text) {
  std::vector<Number> numbers;
  std::istringstream items(text);
  for (Number number = 0; items >> number; items.ignore()) numbers.push_back(number);
  return numbers;
}

}  // namespace

std::string naming_scenario(std::string report, const Scenario& scenario) {
  std::string setting = fmt::format("{}={}", scenario_variable, fmt::join(scenario.starts, ","));
  for (const Step& step : scenario.steps) {
    setting += fmt::format("/{},{}", step.operation, fmt::join(step.arguments, ","));
  }
  const std::size_t command = report.rfind(runtime::replay_variable);
  return command == std::string::npos ? report : report.insert(command, setting + ' ');
}

std::optional<Scenario> scenario_to_debug(const ObjectDescription& object) {
  const char* setting = std::getenv(scenario_variable);
  if (setting == nullptr) return std::nullopt;
  const std::invalid_argument foreign(fmt::format(
      "{} names no scenario of this test; run only the test that failed", scenario_variable));
  std::istringstream parts(setting);
  std::string part;
  std::getline(parts, part, '/');
  Scenario scenario{.starts = numbers_in<std::size_t>(part)};
  while (std::getline(parts, part, '/')) {
    const std::vector<int> numbers = numbers_in<int>(part);
    if (numbers.size() != 4 || std::size_t(numbers[0]) >= object.operations.size()) throw foreign;
    scenario.steps.push_back({std::size_t(numbers[0]), {numbers[1], numbers[2], numbers[3]}});
  }
  if (scenario.starts.empty() || !std::ranges::is_sorted(scenario.starts) ||
      scenario.starts.back() > scenario.steps.size() || scenario.steps.size() > most_operations) {
    throw foreign;
  }
  return scenario;
}

}  // namespace seriatim::objects
