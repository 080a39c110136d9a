#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "seriatim/value.hpp"

namespace seriatim {

// In any unit, from any origin: only the order of times matters.
using Time = std::int64_t;

// The return time of an operation that never returned.
inline constexpr Time never = std::numeric_limits<Time>::max();

// What the built-in models take as input.
struct Call {
  Value f = {};      // The operation's name: "write".
  Value input = {};  // Its argument, or an array of them.
  Value key = {};    // Operations with different keys act on independent objects.

  bool operator==(const Call&) const = default;
};

// Intervals are closed: operations that share an instant are concurrent. Otherwise a coarse clock
// would order a write after the read that saw it.
template <class Input = Call, class Output = Value>
struct Operation {
  Value process = {};
  Input input = {};
  Output output = {};  // Ignored unless the operation returned.
  Time call = 0;
  // With no return, the operation may have taken effect at any time after its call, or not at all.
  Time ret = never;
  Value metadata = {};     // Shown on the page.
  std::uint32_t line = 0;  // In the file that it came from; zero if there is none.

  [[gnu::always_inline]] bool returned() const { return ret != never; }
};

// Operations in any order. Results name them by their place in this vector.
template <class Input = Call, class Output = Value>
using History = std::vector<Operation<Input, Output>>;

// A history that is malformed, or that does not fit its model.
class HistoryError : public std::runtime_error {
 public:
  explicit HistoryError(const std::string& message, std::uint32_t line = 0)
      : std::runtime_error(message), line_(line) {}

  // Zero if no one line is at fault.
  std::uint32_t line() const { return line_; }

 private:
  std::uint32_t line_;
};

// Builds a history from calls and returns, given in the order in which they happened. An id pairs
// a return with its call, and may be used again afterwards: a process's number will do.
template <class Input = Call, class Output = Value>
class Entries {
 public:
  Entries& call(std::int64_t id, Input input, Value metadata = {}) {
    if (!running_.emplace(id, history_.size()).second) {
      throw HistoryError("id " + std::to_string(id) + " is called again before it returns");
    }
    history_.push_back({id, std::move(input), {}, ++clock_, never, std::move(metadata)});
    return *this;
  }

  Entries& ret(std::int64_t id, Output output = {}) {
    const auto running = running_.extract(id);
    if (!running) throw HistoryError("id " + std::to_string(id) + " returns without a call");
    history_[running.mapped()].output = std::move(output);
    history_[running.mapped()].ret = ++clock_;
    return *this;
  }

  const History<Input, Output>& history() const { return history_; }

 private:
  History<Input, Output> history_;
  std::unordered_map<std::int64_t, std::size_t> running_;
  Time clock_ = 0;
};

}  // namespace seriatim
