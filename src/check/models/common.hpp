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

// A specialist that does nothing but open objects. They `vet` their operations as they compile
// them, which spares a long history a pass. The mistake that is reported is the history's first,
// whichever object was opened first.
using Opener = std::function<std::unique_ptr<Object>(std::span<const Index> ids)>;
using Vet = std::function<void(const Operation<>&)>;
models::Specialist opening(const History<>& history, Vet vet, Opener opener);

// Numbers values as they are met.
class ValueNumbers {
 public:
  // Integers below about twice `expected` are looked up directly, which spares a cache miss each.
  explicit ValueNumbers(std::size_t expected = 0) : direct_below_(2 * expected) {}

  Index operator()(const Value& value) {
    const std::size_t integer = as_integer(value);
    return integer < direct_.size() && direct_[integer] != none ? direct_[integer] : look_up(value);
  }
  Index size() const { return static_cast<Index>(values_.size()); }
  const Value& operator[](Index number) const { return values_[number]; }

 private:
  static std::size_t as_integer(const Value& value) {
    return static_cast<std::size_t>(value.integer().value_or(-1));
  }

  [[gnu::noinline]] Index look_up(const Value& value) {
    Index& number = place_of(value);
    if (number == none) {
      number = size();
      values_.push_back(value);
    }
    return number;
  }

  Index& place_of(const Value& value) {
    const std::size_t integer = as_integer(value);
    if (integer < direct_below_) {
      if (integer >= direct_.size()) direct_.resize(integer + integer / 8 + 1, none);
      return direct_[integer];
    }
    const Index other = numbering_.number(
        value.hash(), [&](Index known) { return values_[others_[known]] == value; });
    return other < others_.size() ? others_[other] : others_.emplace_back(none);
  }

  std::size_t direct_below_;
  std::vector<Index> direct_;
  detail::Numbering numbering_;
  std::vector<Index> others_;
  std::vector<Value> values_;
};

}  // namespace seriatim::checking
