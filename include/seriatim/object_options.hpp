#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "seriatim/limits.hpp"
#include "seriatim/value.hpp"
#include "seriatim/verdict.hpp"

// What ObjectTest (object_test.hpp) takes and gives.
namespace seriatim {

// The values to try for one argument.
struct ArgumentRange {
  ArgumentRange(std::initializer_list<int> list) : values(list) {}
  explicit ArgumentRange(std::vector<int> list) : values(std::move(list)) {}

  std::vector<int> values;  // Empty for `distinct`.
};

// A new value for each call: 1, 2, 3. It suits an object that never looks at its values.
inline const ArgumentRange distinct(std::initializer_list<int>{});

struct ObjectOperation {
  using Arguments = std::array<int, 3>;

  // Only one thread at a time performs the operations of a role, such as "producer".
  ObjectOperation& role(std::string role_name) {
    sole_role = std::move(role_name);
    return *this;
  }
  // It waits until the specification allows it, as acquiring a lock does.
  ObjectOperation& blocks() {
    may_block = true;
    return *this;
  }
  // It waits where the specification would give this result, as a blocking dequeue does for null.
  ObjectOperation& blocks_instead_of(Value result) {
    result_when_blocked = std::move(result);
    return blocks();
  }
  // It may give this result at any time, having done nothing.
  ObjectOperation& may_fail_with(Value result) {
    spurious_failure = std::move(result);
    return *this;
  }

  std::string name;
  std::vector<ArgumentRange> ranges;
  std::function<Value(void* object, const Arguments&)> perform;
  bool returns_nothing = false;
  std::string sole_role = {};
  bool may_block = false;
  std::optional<Value> result_when_blocked = std::nullopt;
  std::optional<Value> spurious_failure = std::nullopt;
};

// A scenario is a set-up on one thread, then several threads, then one thread afterwards.
struct ScenarioBounds {
  unsigned operations = 4;  // In all; at most 30.
  unsigned threads = 3;
  unsigned per_thread = 30;
  unsigned before = 30;
  unsigned after = 30;
};

struct StressOptions {
  unsigned threads = 4;
  // For each thread in each round. Zero is 1,000 with a model, and 2 if the object is its own
  // specification or an operation blocks: those need every order of a round to be tried.
  unsigned operations = 0;
  unsigned rounds = 100;  // Each on a new object.
  // A round that takes longer is given up, with its threads left running.
  std::chrono::duration<double> patience = std::chrono::seconds(60);
  std::uint64_t seed = 1;
  Limits limits = {};
};

struct ObjectResult {
  // A stress test samples, so at best it is `unknown`.
  Verdict verdict = Verdict::unknown;
  bool passed = false;       // All that was asked for was done, and nothing was found.
  std::string kind = {};     // "not-linearizable", or the kind of one of `explore`'s findings.
  std::string message = {};  // The cause, or what was covered, in one sentence.
  std::string report = {};   // The same, with the evidence.
  std::size_t failing_operations = 0;  // The size of the scenario that failed.
  std::uint64_t scenarios = 0;
  std::uint64_t executions = 0;

  explicit operator bool() const { return passed; }
  friend std::ostream& operator<<(std::ostream& out, const ObjectResult& result);
};

}  // namespace seriatim
