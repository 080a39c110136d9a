#pragma once

#include <functional>
#include <optional>
#include <string>

#include "actions/compiler.hpp"

// How a history writes the values of each CIVL type.
namespace seriatim::actions {

// Absent if the JSON does not fit the type. Any thread may call it.
using Decoder = std::function<std::optional<Value>(const Value& json)>;
using Printer = std::function<void(const Value& value, std::string& out)>;

struct JsonForm {
  Decoder decode;
  Printer print;  // It stops short in a long value.
};

// Makes each type's form once. The forms must not outlive it.
class JsonForms {
 public:
  explicit JsonForms(const Compiler& compiler) : compiler_(compiler) {}

  const JsonForm& of(const civl::Type* type);

 private:
  JsonForm make(const civl::Type* type);
  JsonForm datatype(const civl::Type* type);
  JsonForm map(const civl::Type* type);
  JsonForm partial_map(const civl::Type* type);

  const Compiler& compiler_;
  std::map<const civl::Type*, JsonForm> forms_;
};

}  // namespace seriatim::actions
