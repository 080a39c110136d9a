#pragma once

#include <optional>
#include <string>

#include "objects/perform.hpp"

namespace seriatim::objects {

// What is wrong with an execution, if anything is. A limit that `check` meets throws LimitReached.
std::optional<Accusation> judge(const ObjectDescription& object, const AnyModel& model,
                                const Scenario& scenario, Observation observation,
                                MemoryModel memory_model, const Limits& limits);

// The scenario with a column for each thread, and with the results if there are any.
std::string scenario_table(const ObjectDescription& object, const Scenario& scenario,
                           const Results& results = {});

}  // namespace seriatim::objects
