#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace seriatim::report {

struct Field;
using Fields = std::vector<std::pair<std::string, Field>>;

// A JSON value that an engine adds to a report. It spares the engines the JSON library's header.
struct Field {
  using List = std::vector<Field>;

  Field() = default;
  Field(bool truth) : value(truth) {}
  Field(std::signed_integral auto number) : value(static_cast<std::int64_t>(number)) {}
  Field(std::unsigned_integral auto number) : value(static_cast<std::uint64_t>(number)) {}
  Field(double number) : value(number) {}
  Field(const char* text) : value(std::string(text)) {}
  Field(std::string_view text) : value(std::string(text)) {}
  Field(std::string text) : value(std::move(text)) {}
  Field(List items);
  Field(Fields members);

  std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string, List, Fields>
      value;
};

inline Field::Field(List items) : value(std::move(items)) {}
inline Field::Field(Fields members) : value(std::move(members)) {}

// Compact JSON. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Field& field);

}  // namespace seriatim::report
