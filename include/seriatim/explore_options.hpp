#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "seriatim/limits.hpp"

namespace seriatim {

enum class MemoryModel {
  rc11,  // The C++ model, without load buffering.
  sc,    // Every atomic operation is seq_cst.
};

struct ExploreOptions {
  MemoryModel memory_model = MemoryModel::rc11;
  // Whether a weak compare-exchange may fail, and a condition variable wake, for no reason.
  bool spurious = true;
  // Whether memory that is unreachable at the end of an execution is a finding.
  bool leaks = false;
  // Whether to tally the texts that executions print.
  bool outcomes = false;
  // Known races. Each is a pattern, with `*` as a wildcard, for part of the name of a function,
  // file or global variable.
  std::vector<std::string> suppressions = {};
  // How many repeated reads in a row, or stale reads, a thread may make if it is not seen to spin.
  unsigned loop_limit = 2000;

  // Whether a finding comes with source lines and a trace. Without them, failing is quicker.
  bool explains = true;

  // Each of these searches only a part, so the verdict cannot be `holds`.
  std::string replay = {};                              // The one execution that a report named.
  std::optional<unsigned> preemptions = std::nullopt;   // Schedules with no more than so many.
  std::optional<std::uint64_t> samples = std::nullopt;  // So many random executions.
  std::uint64_t seed = 1;

  Limits limits = {};
};

}  // namespace seriatim
