#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "seriatim/value.hpp"

// CIVL's values, kept in Values. Each has one form, so == and hashing need no type, and a changed
// copy shares all but O(log n) of its memory.
//
// Null stands for a value that the language leaves unspecified, such as Default() or the field of
// another constructor. It can be stored and moved, and differs from every value of the history.
// That is only one of the values that it might have: see doubt.cpp.
namespace seriatim::actions {

namespace records {
// A constructor is known by its place in its datatype.
Value make(std::int64_t constructor, std::vector<Value> fields);
std::int64_t constructor_of(const Value& record);
std::span<const Value> fields_of(const Value& record);
}  // namespace records

// Total maps: a fallback, and the keys at which the value is another.
namespace maps {
Value constant(Value everywhere);
const Value& fallback_of(const Value& map);
const Value& get(const Value& map, const Value& key);
Value with(const Value& map, const Value& key, const Value& value);
// Appends those keys, in rising order.
void add_keys(const Value& map, std::vector<Value>& keys);
// If a map has only these few keys, no value is the natural fallback: this takes the first key's.
// With no keys it changes nothing.
Value normalised(Value map, std::span<const Value> all_keys);
}  // namespace maps

namespace vectors {
Value empty();
std::int64_t length_of(const Value& vector);
// Unspecified outside the vector.
Value nth(const Value& vector, std::int64_t index);
// An index outside the vector changes nothing.
Value with(const Value& vector, std::int64_t index, const Value& item);
Value appended(const Value& vector, const Value& item);
Value joined(Value front, Value back);
// Empty unless [from, to) is a range of the vector.
Value slice(Value vector, std::int64_t from, std::int64_t to);
}  // namespace vectors

}  // namespace seriatim::actions
