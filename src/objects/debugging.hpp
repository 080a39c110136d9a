#pragma once

#include <optional>
#include <string>

#include "objects/scenario.hpp"

// A replay token fits one exploration, and a test makes many. So the command for a debugger names
// the scenario too, and the test then explores that one first.
namespace seriatim::objects {

// The explorer's report, with the scenario added to its command.
std::string naming_scenario(std::string report, const Scenario& scenario);

// Throws std::invalid_argument if what the environment names is no scenario of this object.
std::optional<Scenario> scenario_to_debug(const ObjectDescription& object);

}  // namespace seriatim::objects
