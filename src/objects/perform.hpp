#pragma once

#include <span>
#include <string>

#include "objects/specification.hpp"
#include "objects/timings.hpp"
#include "seriatim/explore.hpp"

namespace seriatim::objects {

// All that matters of one execution. It leaves the exploration as an outcome's text.
struct Observation {
  std::size_t scenario = 0;
  Results results = {};
  // Under SC, what every interleaving of the execution keeps; otherwise happens-before.
  EventOrder order = {};

  std::string to_text() const;
  static Observation from_text(const std::string& text);
};

// An observation that is known to be wrong, to be met again for the sake of its interleaving.
struct Accusation {
  std::string observation;
  Timing timing;
  std::string message;
  std::string details;
};

// Explores each scenario on a new object.
Exploration explore_scenarios(const ObjectDescription& object, std::span<const Scenario> scenarios,
                              const ExploreOptions& options,
                              const Accusation* accusation = nullptr);

}  // namespace seriatim::objects
