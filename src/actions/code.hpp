#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "civl/syntax/source.hpp"
#include "seriatim/value.hpp"

// What compiled expressions run on.
namespace seriatim::actions {

// Something in the file that cannot be run.
struct Fault {
  civl::Span where;
  std::string cause;
};

using Slot = std::size_t;

// CIVL has no text, so text can mark what is not a value of the language.
inline const Value unchosen = "?";  // After `havoc`, and for the result of an unfinished operation.

struct Frame {
  Value& operator[](Slot slot) { return slots[base + slot]; }

  // One step of the model must end soon enough for limits and Ctrl-C to hold.
  void spend(std::uint64_t amount, civl::Span where) {
    if (amount > fuel) throw Fault{where, "this takes over a million steps for one operation"};
    fuel -= amount;
  }

  // For a value that has just been read.
  Value noting(Value value) const {
    if (value.is_null() && read_unspecified) *read_unspecified = true;
    return value;
  }

  std::vector<Value> slots;
  bool* read_unspecified = nullptr;
  std::size_t base = 0;  // Of the function that is running.
  std::uint64_t fuel = 1'000'000;
  int height = 0;  // Of the bodies of all the functions that are running.
  // Elements are tokens (text), and anything that could tell one from another is a Fault.
  bool probing = false;
};

using Code = std::function<Value(Frame&)>;

inline const Value& specified(const Value& value, civl::Span where) {
  if (!value.is_null() && !value.is_string()) return value;
  throw Fault{where,
              "this value is unspecified: it was never set, or comes from outside a vector, from "
              "another constructor's field, or from dividing by zero"};
}

inline bool truth_of(const Value& value, civl::Span where) {
  return specified(value, where) == true;
}

inline std::int64_t integer_of(const Value& value, civl::Span where) {
  if (const auto number = value.integer()) return *number;
  return specified(Value(), where).integer().value();
}

inline bool equal(const Frame& frame, const Value& a, const Value& b, civl::Span where) {
  if (frame.probing && (a.is_string() || b.is_string() || (a.is_array() && b.is_array()))) {
    throw Fault{where, "this may compare elements"};
  }
  return a == b;
}

}  // namespace seriatim::actions
