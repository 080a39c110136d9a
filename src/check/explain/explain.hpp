#pragma once

#include <span>
#include <string>
#include <vector>

#include "check/meter.hpp"
#include "check/object.hpp"

namespace seriatim::checking {

// A partition that is known to be violated.
struct Violation {
  const Subject& subject;
  std::span<const Index> ids;  // Each operation's place in the history.
  const Task& task;
  Object& object;
  bool has_siblings;  // Whether the history has other partitions.
};

// `order` (places in the history) is the longest partial linearization, which this may lengthen.
Explanation explain(const Violation& violation, const Decision& decision, Meter& meter,
                    std::vector<Index>& order);

struct Shrunk {
  std::vector<Index> core;   // By return, so the last is the culprit. Requiring it is a violation.
  std::vector<Index> order;  // Of what returned before the culprit, if one turned up.
  bool earliest = false;
  bool minimal = false;
};

Shrunk shrink(const Violation& violation, const Decision& decision, Meter& meter);

// Some states in which a legal order leaves the object while `culprit` may take effect.
std::vector<std::string> possible_states(const Violation& violation, std::span<const Index> order,
                                         Index culprit);

// A row for each operation (a place in the history), with time running to the right.
std::string draw(const Subject& subject, const Explanation& explanation);

}  // namespace seriatim::checking
