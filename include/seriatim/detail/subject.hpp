#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "seriatim/check_result.hpp"
#include "seriatim/history.hpp"
#include "seriatim/timeline.hpp"

// The engine is compiled once, and sees a model and its history only through these interfaces.
namespace seriatim::detail {

using Index = OperationIndex;

// What a built-in model knows beyond its steps.
class Specialist;

struct Interval {
  Time call = never;
  Time ret = never;
};

struct Origin {
  Value process;
  Value metadata;
  std::uint32_t line;
};

struct Hints {
  bool read_only = false;
  bool always_legal = false;
  bool overwrites = false;
};

// The model, run on one operation after another. Of many possible states it follows only some, so
// it may reject a legal order.
class Replay {
 public:
  virtual ~Replay() = default;
  virtual std::unique_ptr<Replay> clone() const = 0;
  // After an illegal step the replay is of no further use.
  virtual bool step(Index operation) = 0;
  virtual std::string describe_state() const = 0;
};

// The model's states, numbered from zero (the initial one) as they are met.
class StateSpace {
 public:
  virtual ~StateSpace() = default;
  // Appends the states that may follow. Equal numbers mean equal states. A state with no hash is
  // compared only with those met under the same `bucket`, so it may get several numbers.
  virtual void step(std::uint64_t state, Index operation, Index bucket,
                    std::vector<std::uint64_t>& next) = 0;
  virtual std::size_t size() const = 0;
};

// A model together with a history. Several threads use it at once.
class Subject {
 public:
  virtual ~Subject() = default;
  virtual Index size() const = 0;
  virtual Interval interval(Index operation) const = 0;
  // The same for many, so that the reads from memory overlap.
  virtual void intervals(std::span<const Index> operations, Interval* out) const = 0;
  virtual Origin origin(Index operation) const = 0;
  // Each operation's partition, numbered from zero by first appearance; empty if there is only one.
  virtual std::vector<Index> partition() const = 0;
  virtual Hints hints(Index operation) const = 0;
  virtual bool interchangeable(Index a, Index b) const = 0;
  virtual std::string describe(Index operation) const = 0;
  virtual std::string describe_key(Index operation) const = 0;
  virtual std::unique_ptr<Replay> replay() const = 0;
  virtual std::unique_ptr<StateSpace> state_space() const = 0;
  virtual std::shared_ptr<const Specialist> specialist() const = 0;
};

CheckResult check(const Subject& subject, const CheckOptions& options);
Timeline timeline_of(const Subject& subject, const CheckResult& result);
std::vector<Index> linearization(const Subject& subject, const CheckResult& result);

}  // namespace seriatim::detail
