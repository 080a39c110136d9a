#pragma once

#include "civl/obligations/obligation.hpp"
#include "seriatim/timeline.hpp"
#include "smt/solver.hpp"

namespace seriatim::civl {

// Where a proof failed.
struct Suspect {
  Origin origin;
  bool doubts_atomicity = false;  // Whether what failed is the case for running fragments whole.
};

struct SearchBounds {
  unsigned threads;
  unsigned turns;
};

struct Searched {
  std::string status;  // "found", "none" or "undecided"
  std::string conclusion = {};
  std::optional<report::Finding> finding = {};
  std::optional<Timeline> timeline = {};
};

using Ask = std::function<smt::Answer(Term formula, const TermList& probes, std::uint64_t effort)>;

// Looks for a shortest execution in which a claim is false, at the suspects' layers. With no
// suspect, it looks at every layer, with and without preemption.
Searched search_for_schedule(Machine& machine, const std::vector<Suspect>& suspects,
                             SearchBounds bounds, const Ask& ask);

}  // namespace seriatim::civl
