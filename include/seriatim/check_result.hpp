#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "seriatim/limits.hpp"
#include "seriatim/verdict.hpp"

namespace seriatim {

// An operation's place in its history.
using OperationIndex = std::uint32_t;

struct CheckOptions {
  Limits limits = {};  // `memory` caps the resident size of the whole process.
  bool explain = true;
  // Told now and then how many operations have been put in order. Never called from two threads at
  // once.
  std::function<void(std::size_t ordered)> progress = nullptr;
};

// Why one object's operations cannot be linearized.
struct Explanation {
  std::string sentence;
  // The operation whose return no order survives.
  OperationIndex culprit = 0;
  // By call time. No order fits these, whichever of the history's other operations took effect.
  std::vector<OperationIndex> operations;
  // More operations that the sentence speaks of, such as the write of a stale value.
  std::vector<OperationIndex> context;
  // Some of the states that the object could have been in while the culprit ran.
  std::vector<std::string> states;
  // The operations and their context, drawn as lines of text.
  std::string drawing;
  // Whether, within its budget, shrinking showed that no earlier return is already a violation, and
  // tried to do without each of `operations`.
  bool earliest = false;
  bool minimal = false;
};

// The operations on one independent object.
struct Partition {
  Verdict verdict = Verdict::unknown;
  OperationIndex first = 0;  // One of its operations, which tells the key.
  // A linearization if it holds, otherwise the longest partial one that was found. An operation
  // that never returned is absent if it need not have taken effect.
  std::vector<OperationIndex> order;
};

struct CheckResult {
  Verdict verdict = Verdict::unknown;     // Never `error`: bad input throws HistoryError.
  std::string reason;                     // Why it is unknown, or the first explanation's sentence.
  std::vector<Partition> partitions;      // After a violation, the hard ones are left unknown.
  std::vector<Explanation> explanations;  // For the first few violated partitions, earliest first.
  double seconds = 0;                     // To reach the verdict.
  double explanation_seconds = 0;

  explicit operator bool() const { return verdict == Verdict::holds; }
};

// The verdict and its reason, then the first explanation's drawing and states.
std::string to_string(const CheckResult& result);

}  // namespace seriatim
