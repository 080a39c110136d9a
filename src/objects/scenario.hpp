#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <string>

#include "seriatim/detail/object_description.hpp"

namespace seriatim::objects {

using detail::ObjectDescription;

struct Step {
  std::size_t operation = 0;
  ObjectOperation::Arguments arguments = {};

  auto operator<=>(const Step&) const = default;
};

struct Scenario {
  // Those of the set-up, then of each thread in turn, then those that come afterwards.
  std::vector<Step> steps = {};
  // Where each thread's steps begin, and then where the last thread's end.
  std::vector<std::size_t> starts = {0};

  std::size_t threads() const { return starts.size() - 1; }

  // Absent for the set-up and afterwards.
  std::optional<std::size_t> thread_of(std::size_t step) const {
    for (std::size_t thread = 0; thread < threads(); ++thread) {
      if (starts[thread] <= step && step < starts[thread + 1]) return thread;
    }
    return std::nullopt;
  }

  // Whether `a` ends before `b` begins in every execution.
  bool sequenced(std::size_t a, std::size_t b) const {
    return a < b && (!thread_of(a) || !thread_of(b) || thread_of(a) == thread_of(b));
  }
};

// Every scenario of exactly `size` operations within the bounds, with the fewest threads first. Of
// those that differ only in the order of their threads, or the names of distinct values, one is
// given.
void for_each_scenario(const ObjectDescription& object, const ScenarioBounds& bounds, unsigned size,
                       const std::function<void(const Scenario&)>& visit);

// Random operations for each thread. Each role goes to one of the threads.
Scenario random_scenario(const ObjectDescription& object, unsigned threads,
                         unsigned operations_each, std::mt19937_64& random);

// The step as a model sees it.
Call call_of(const ObjectDescription& object, const Step& step);
Step step_of(const ObjectDescription& object, const Call& call);

// "push(1)", "pop() → 1"
std::string describe(const ObjectDescription& object, const Step& step,
                     const Value* result = nullptr);

bool any_operation_blocks(const ObjectDescription& object);

// Whether the step gave the result that it may give having done nothing.
bool failed_spuriously(const ObjectDescription& object, const Step& step, const Value& result);

}  // namespace seriatim::objects
