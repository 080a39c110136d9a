#pragma once

#include <functional>
#include <span>
#include <vector>

#include "objects/scenario.hpp"

namespace seriatim::objects {

// The result of each step of a scenario.
using Results = std::vector<Value>;

// Performs steps on a new object, on one thread. Gives each list of results that this can have,
// which is none if the last step waits for ever.
using RunInSequence = std::function<std::vector<Results>(const std::vector<Step>&)>;

// The user's model, or else one that asks `run` what the object does. Throws std::invalid_argument
// for a description that makes no sense, and HistoryError for an operation that the model lacks.
AnyModel specification_of(const ObjectDescription& object, RunInSequence run);

// Whether the specification lets every order of the scenario's steps run to the end. If it does
// not, the scenario misuses the object, or waits for ever through no fault of the object's.
bool always_finishes(const ObjectDescription& object, const AnyModel& model,
                     const Scenario& scenario);

}  // namespace seriatim::objects
