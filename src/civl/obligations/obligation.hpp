#pragma once

#include <array>
#include <functional>

#include "civl/explanations/explanation.hpp"

namespace seriatim::civl {

enum class Check {
  assertion,
  precondition,
  postcondition,
  invariant,
  gate,
  non_interference,
  commutativity,
  gate_preservation,
  failure_preservation,
  nonblocking,
  refinement,
  reduction,
  termination,
  consistency,
};

// The kinds of findings, and the rows of --stats.
constexpr std::array check_names{"assertion",
                                 "precondition",
                                 "postcondition",
                                 "invariant",
                                 "gate",
                                 "non-interference",
                                 "commutativity",
                                 "gate-preservation",
                                 "failure-preservation",
                                 "nonblocking",
                                 "refinement",
                                 "reduction",
                                 "termination",
                                 "consistency"};

constexpr const char* name_of(Check check) { return check_names[static_cast<int>(check)]; }

// That the facts imply each of the goals.
struct Obligation {
  Check check;
  Span where;
  const Facts* facts = nullptr;
  TermList goals = {};
  int group = 0;  // Those of one group share many facts, and may share a query.
  Origin origin = {};
  std::function<Explanation()> explain = {};
  Term conjecture = nullptr;  // If it fails, that only withdraws this. See Conjecture.
};

// How the obligations of one kind were settled.
struct Tally {
  std::size_t by_footprint = 0;  // The two sides share no variable.
  std::size_t by_inspection = 0;
  std::size_t by_cache = 0;
  std::size_t by_solver = 0;
  double solver_seconds = 0;

  std::size_t total() const { return by_footprint + by_inspection + by_cache + by_solver; }
};

// Collects obligations, and keeps those that need a solver.
class Ledger {
 public:
  // Null if it plainly holds. Otherwise the caller supplies `explain`.
  Obligation* add(Check check, Span where, const Facts* facts, Term goal);
  void start_group(Origin origin) {
    ++group_;
    origin_ = origin;
  }
  Tally& tally(Check check) { return tallies[static_cast<int>(check)]; }

  std::vector<Obligation> open;
  std::array<Tally, check_names.size()> tallies;

 private:
  int group_ = 0;
  Origin origin_;
};

}  // namespace seriatim::civl
