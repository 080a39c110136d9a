#include "objects/specification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

namespace seriatim::objects {
namespace {

// The object as its own model. It cannot be copied or compared, so a state is the way to reach it.
class OwnModel {
 public:
  using Input = Call;
  using Output = Value;
  struct State {
    std::vector<Step> steps;
    Results results;

    bool operator==(const State&) const = default;
  };

  OwnModel(const ObjectDescription& object, RunInSequence run)
      : object_(object), run_(std::move(run)) {}

  std::vector<State> successors(const State& state, const Call& call, const Value* output) const {
    std::vector<Step> steps = state.steps;
    steps.push_back(step_of(object_, call));
    auto known = runs_->find(steps);
    if (known == runs_->end()) known = runs_->emplace(steps, run_(steps)).first;

    std::vector<State> after;
    for (const Results& results : known->second) {
      if (std::equal(state.results.begin(), state.results.end(), results.begin()) &&
          (!output || results.back() == *output)) {
        after.push_back({steps, results});
      }
    }
    return after;
  }

  static std::size_t hash(const State& state) {
    std::size_t hash = 1;
    for (const Step& step : state.steps) {
      hash = detail::mix(detail::mix(hash, step.operation), detail::default_hash(step.arguments));
    }
    return hash;
  }

  std::string describe(const Call& call, const Value* output) const {
    return objects::describe(object_, step_of(object_, call), output);
  }

  std::string describe(const State& state) const {
    std::string text = "new";
    for (const Step& step : state.steps) text += "." + objects::describe(object_, step);
    return text;
  }

 private:
  using Runs = std::map<std::vector<Step>, std::vector<Results>>;

  const ObjectDescription& object_;
  RunInSequence run_;
  std::shared_ptr<Runs> runs_ = std::make_shared<Runs>();
};

// Tries every order of a scenario's steps on the model.
class Rehearsal {
 public:
  Rehearsal(const ObjectDescription& object, const AnyModel& model, const Scenario& scenario)
      : object_(object), scenario_(scenario) {
    for (const Step& step : scenario.steps) {
      const ObjectOperation& operation = object.operations[step.operation];
      const Call call = call_of(object, step);
      // An open result would let `acquire` claim that it failed, when it has no way to say so.
      probes_.push_back({.input = call, .ret = operation.returns_nothing ? 0 : never});
      probes_.push_back({.input = call, .output = operation.result_when_blocked, .ret = 0});
    }
    subject_ = model.bind(probes_);
    space_ = subject_->state_space();
    key_of_ = subject_->partition();
    key_of_.resize(probes_.size());
  }

  bool always_finishes() { return always_finishes(0, States(std::ranges::max(key_of_) + 1)); }

 private:
  using States = std::vector<std::uint64_t>;  // One for each key.

  States successors(const States& states, std::size_t probe) {
    States next;
    space_->step(states[key_of_[probe]], static_cast<OperationIndex>(probe), 0, next);
    return next;
  }

  bool is_next(std::uint64_t done, std::size_t step) const {
    for (std::size_t earlier = 0; earlier < step; ++earlier) {
      if (!(done >> earlier & 1) && scenario_.sequenced(earlier, step)) return false;
    }
    return !(done >> step & 1);
  }

  bool always_finishes(std::uint64_t done, const States& states) {
    if (!seen_.emplace(done, states).second) return true;
    bool waits = false;
    bool moves = false;
    for (std::size_t step = 0; step < scenario_.steps.size(); ++step) {
      if (!is_next(done, step)) continue;
      const ObjectOperation& operation = object_.operations[scenario_.steps[step].operation];
      const bool blocked =
          operation.result_when_blocked && !successors(states, 2 * step + 1).empty();
      States next = blocked ? States() : successors(states, 2 * step);
      if (next.empty() && !operation.may_block) return false;
      (next.empty() ? waits : moves) = true;
      if (operation.spurious_failure) next.push_back(states[key_of_[2 * step]]);
      States after = states;
      for (const std::uint64_t state : next) {
        after[key_of_[2 * step]] = state;
        if (!always_finishes(done | std::uint64_t{1} << step, after)) return false;
      }
    }
    return moves || !waits;
  }

  const ObjectDescription& object_;
  const Scenario& scenario_;
  History<> probes_;  // For each step: with any result, then with the result that means "wait".
  std::unique_ptr<detail::Subject> subject_;
  std::unique_ptr<detail::StateSpace> space_;
  std::vector<OperationIndex> key_of_;
  std::set<std::pair<std::uint64_t, States>> seen_;
};

}  // namespace

AnyModel specification_of(const ObjectDescription& object, RunInSequence run) {
  if (object.operations.empty()) throw std::invalid_argument("the object has no operations");
  if (!object.create) {
    throw std::invalid_argument("the object has no default constructor: call construct_with");
  }
  if (object.model) {
    History<> each;
    for_each_scenario(object, {}, 1, [&](const Scenario& scenario) {
      each.push_back({.input = call_of(object, scenario.steps[0])});
    });
    check(*object.model, each);
    return *object.model;
  }
  std::set<std::string> names;
  for (const ObjectOperation& operation : object.operations) {
    if (names.insert(operation.name).second) continue;
    throw std::invalid_argument(
        fmt::format("two operations are named {}, which only a specification can make sense of",
                    operation.name));
  }
  return OwnModel(object, std::move(run));
}

bool always_finishes(const ObjectDescription& object, const AnyModel& model,
                     const Scenario& scenario) {
  return Rehearsal(object, model, scenario).always_finishes();
}

}  // namespace seriatim::objects
