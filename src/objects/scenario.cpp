#include "objects/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

namespace seriatim::objects {
namespace {

// Each operation with each choice of arguments. Distinct values are filled in later.
std::vector<Step> alphabet_of(const ObjectDescription& object) {
  std::vector<Step> alphabet;
  for (std::size_t operation = 0; operation < object.operations.size(); ++operation) {
    std::vector<Step> steps = {{.operation = operation}};
    const std::vector<ArgumentRange>& ranges = object.operations[operation].ranges;
    for (std::size_t argument = 0; argument < ranges.size(); ++argument) {
      if (ranges[argument].values.empty()) continue;
      std::vector<Step> longer;
      for (Step step : steps) {
        for (const int value : ranges[argument].values) {
          step.arguments[argument] = value;
          longer.push_back(step);
        }
      }
      steps = std::move(longer);
    }
    alphabet.insert(alphabet.end(), steps.begin(), steps.end());
  }
  return alphabet;
}

void number_distinct_values(const ObjectDescription& object, Scenario& scenario) {
  int next = 1;
  for (Step& step : scenario.steps) {
    const std::vector<ArgumentRange>& ranges = object.operations[step.operation].ranges;
    for (std::size_t argument = 0; argument < ranges.size(); ++argument) {
      if (ranges[argument].values.empty()) step.arguments[argument] = next++;
    }
  }
}

// How many operations each part of a scenario has.
struct Shape {
  unsigned before = 0;
  std::vector<unsigned> threads = {};  // Never rising, since threads are interchangeable.
  unsigned after = 0;
};

void add_shapes(const ScenarioBounds& bounds, unsigned threads_left, unsigned operations_left,
                Shape shape, std::vector<Shape>& shapes) {
  if (threads_left == 0) {
    for (shape.after = 0; shape.after <= std::min(operations_left, bounds.after); ++shape.after) {
      shape.before = operations_left - shape.after;
      if (shape.before <= bounds.before) shapes.push_back(shape);
    }
    return;
  }
  const unsigned most = shape.threads.empty() ? bounds.per_thread : shape.threads.back();
  shape.threads.push_back(0);
  while (++shape.threads.back() <= std::min(most, operations_left)) {
    add_shapes(bounds, threads_left - 1, operations_left - shape.threads.back(), shape, shapes);
  }
}

std::vector<Shape> shapes_of(const ScenarioBounds& bounds, unsigned size) {
  std::vector<Shape> shapes = {{.before = size}};
  for (unsigned threads = 2; threads <= std::min(bounds.threads, size); ++threads) {
    add_shapes(bounds, threads, size, {}, shapes);
  }
  return shapes;
}

class Filler {
 public:
  Filler(const ObjectDescription& object, const Shape& shape,
         const std::function<void(const Scenario&)>& visit)
      : object_(object), alphabet_(alphabet_of(object)), visit_(visit) {
    scenario_.starts = {shape.before};
    for (const unsigned length : shape.threads) {
      scenario_.starts.push_back(scenario_.starts.back() + length);
    }
    scenario_.steps.resize(scenario_.starts.back() + shape.after);
    letters_.resize(scenario_.steps.size());
  }

  void fill(std::size_t place) {
    if (place == letters_.size()) {
      number_distinct_values(object_, scenario_);
      return visit_(scenario_);
    }
    for (letters_[place] = 0; letters_[place] < alphabet_.size(); ++letters_[place]) {
      scenario_.steps[place] = alphabet_[letters_[place]];
      if (keeps_roles(place) && keeps_threads_sorted(place)) fill(place + 1);
    }
  }

 private:
  const std::string& role_at(std::size_t place) const {
    return object_.operations[scenario_.steps[place].operation].sole_role;
  }

  bool keeps_roles(std::size_t place) const {
    const std::optional<std::size_t> thread = scenario_.thread_of(place);
    if (!thread || role_at(place).empty()) return true;
    for (std::size_t other = scenario_.starts[0]; other < scenario_.starts[*thread]; ++other) {
      if (role_at(other) == role_at(place)) return false;
    }
    return true;
  }

  // Of two threads of one length, the later may not come first in the alphabet.
  bool keeps_threads_sorted(std::size_t place) const {
    const std::size_t thread = scenario_.thread_of(place).value_or(0);
    if (thread == 0 || place + 1 != scenario_.starts[thread + 1]) return true;
    const auto letters_of = [&](std::size_t which) {
      const std::size_t start = scenario_.starts[which];
      return std::span(letters_).subspan(start, scenario_.starts[which + 1] - start);
    };
    return letters_of(thread).size() != letters_of(thread - 1).size() ||
           !std::ranges::lexicographical_compare(letters_of(thread), letters_of(thread - 1));
  }

  const ObjectDescription& object_;
  const std::vector<Step> alphabet_;
  const std::function<void(const Scenario&)>& visit_;
  Scenario scenario_;
  std::vector<std::size_t> letters_;
};

std::span<const int> arguments_of(const ObjectDescription& object, const Step& step) {
  return std::span(step.arguments).first(object.operations[step.operation].ranges.size());
}

}  // namespace

void for_each_scenario(const ObjectDescription& object, const ScenarioBounds& bounds, unsigned size,
                       const std::function<void(const Scenario&)>& visit) {
  for (const Shape& shape : shapes_of(bounds, size)) Filler(object, shape, visit).fill(0);
}

Scenario random_scenario(const ObjectDescription& object, unsigned threads,
                         unsigned operations_each, std::mt19937_64& random) {
  std::map<std::string, std::size_t> thread_of_role;
  Scenario scenario;
  for (std::size_t thread = 0; thread < threads; ++thread) {
    std::vector<std::size_t> allowed;
    for (std::size_t operation = 0; operation < object.operations.size(); ++operation) {
      const std::string& role = object.operations[operation].sole_role;
      if (role.empty() ||
          thread_of_role.try_emplace(role, thread_of_role.size() % threads).first->second ==
              thread) {
        allowed.push_back(operation);
      }
    }
    if (allowed.empty()) continue;
    for (unsigned count = 0; count < operations_each; ++count) {
      Step step{.operation = allowed[random() % allowed.size()]};
      const std::vector<ArgumentRange>& ranges = object.operations[step.operation].ranges;
      for (std::size_t argument = 0; argument < ranges.size(); ++argument) {
        const std::vector<int>& values = ranges[argument].values;
        if (!values.empty()) step.arguments[argument] = values[random() % values.size()];
      }
      scenario.steps.push_back(step);
    }
    scenario.starts.push_back(scenario.steps.size());
  }
  number_distinct_values(object, scenario);
  return scenario;
}

Call call_of(const ObjectDescription& object, const Step& step) {
  const std::span<const int> arguments = arguments_of(object, step);
  Call call{.f = object.operations[step.operation].name};
  if (arguments.size() == 1) call.input = arguments[0];
  if (arguments.size() > 1) call.input = Value::array({arguments.begin(), arguments.end()});
  return call;
}

Step step_of(const ObjectDescription& object, const Call& call) {
  const auto named = std::ranges::find(object.operations, call.f.text(), &ObjectOperation::name);
  Step step{.operation = static_cast<std::size_t>(named - object.operations.begin())};
  for (std::size_t argument = 0; argument < named->ranges.size(); ++argument) {
    const Value& value = call.input.is_array() ? call.input.items()[argument] : call.input;
    step.arguments[argument] = static_cast<int>(*value.integer());
  }
  return step;
}

std::string describe(const ObjectDescription& object, const Step& step, const Value* result) {
  const ObjectOperation& operation = object.operations[step.operation];
  return fmt::format("{}({}){}", operation.name, fmt::join(arguments_of(object, step), ", "),
                     result && !operation.returns_nothing ? " → " + result->to_json() : "");
}

bool any_operation_blocks(const ObjectDescription& object) {
  return std::ranges::any_of(object.operations, &ObjectOperation::may_block);
}

bool failed_spuriously(const ObjectDescription& object, const Step& step, const Value& result) {
  const std::optional<Value>& failure = object.operations[step.operation].spurious_failure;
  return failure.has_value() && *failure == result;
}

}  // namespace seriatim::objects
