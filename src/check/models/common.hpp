#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include "check/object.hpp"
#include "seriatim/detail/defaults.hpp"
#include "seriatim/models.hpp"

// What the built-in models share.
namespace seriatim::checking {

namespace f {
inline const Value read = "read", write = "write", cas = "cas";
inline const Value get = "get", put = "put", append = "append", txn = "txn";
inline const Value add = "add", remove = "remove", contains = "contains";
inline const Value enqueue = "enqueue", dequeue = "dequeue", push = "push", pop = "pop";
inline const Value acquire = "acquire", release = "release";
}  // namespace f

// The value as JSON, cut to fit in a sentence.
std::string brief(const Value& value);

// Each throws a HistoryError that names the operation's line.
[[noreturn]] void reject_name(const Operation<>& operation, std::string_view model,
                              std::initializer_list<Value> names);
[[noreturn]] void reject_input(const Operation<>& operation, std::string_view expected);
[[noreturn]] void reject_output(const Operation<>& operation, std::string_view expected);

// Throws std::invalid_argument unless `fits`.
void require_start(bool fits, const Value& start, std::string_view expected);

// A specialist that does nothing but open objects.
using Opener = std::function<std::unique_ptr<Object>(std::span<const Index> ids)>;
models::Specialist opening(Opener opener);

// Numbers values as they are met.
class ValueNumbers {
 public:
  Index operator()(const Value& value) {
    const Index number =
        numbering_.number(value.hash(), [&](Index known) { return values_[known] == value; });
    if (number == values_.size()) values_.push_back(value);
    return number;
  }
  Index size() const { return numbering_.size(); }
  const Value& operator[](Index number) const { return values_[number]; }

 private:
  detail::Numbering numbering_;
  std::vector<Value> values_;
};

}  // namespace seriatim::checking
