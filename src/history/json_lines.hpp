#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "history/room.hpp"
#include "seriatim/history.hpp"

namespace seriatim::history {

// Makes operations of the members of Seriatim's own records.
class JsonLinesHistory {
 public:
  void reserve(std::size_t operations) { make_room(history_, operations); }
  void begin_record(std::uint32_t line);
  [[gnu::always_inline]] void add_member(std::string_view name, Value&& value) {
    const Member member = member_named(name);
    if (member == other || (in_record_ >> member & 1)) {
      return add_unusual_member(name, std::move(value));
    }
    store(member, std::move(value));
  }
  void end_record();
  History<> finish();

 private:
  enum Member : unsigned { process, f, key, input, output, call, ret, metadata, other };

  [[gnu::always_inline]] static Member member_named(std::string_view name) {
    const auto is = [&]<std::size_t size>(const char(&known)[size]) {
      return name.size() == size - 1 && std::memcmp(name.data(), known, size - 1) == 0;
    };
    if (is("f")) return f;
    if (is("key")) return key;
    if (is("call")) return call;
    if (is("input")) return input;
    if (is("output")) return output;
    if (is("return")) return ret;
    if (is("process")) return process;
    return is("metadata") ? metadata : other;
  }

  [[gnu::always_inline]] void store(Member member, Value&& value) {
    Operation<>& operation = history_.back();
    in_record_ |= 1U << member;
    switch (member) {
      case process:
        operation.process = std::move(value);
        break;
      case f:
        operation.input.f = std::move(value);
        break;
      case key:
        operation.input.key = std::move(value);
        break;
      case input:
        operation.input.input = std::move(value);
        break;
      case output:
        operation.output = std::move(value);
        break;
      case call:
        operation.call = std::min(time_of(value, "call"), never - 1);
        break;
      case ret:
        if (!value.is_null()) operation.ret = time_of(value, "return");
        break;
      case metadata:
        operation.metadata = std::move(value);
        break;
      case other:
        break;
    }
  }

  Time time_of(const Value& value, std::string_view name) {
    return value.integer() ? *value.integer() : inexact_time(value, name);
  }

  void add_unusual_member(std::string_view name, Value&& value);
  Time inexact_time(const Value& value, std::string_view name);
  void reject_misnamed_return() const;
  void reject_misnamed(Member member, std::string_view name,
                       std::initializer_list<std::string_view> look_alikes) const;
  void scale_real_times();

  History<> history_;
  unsigned in_record_ = 0;  // A bit for each Member.
  unsigned in_file_ = 0;
  std::vector<std::pair<Value, Value>> others_;
  // Times with fractions, as (operation, is the return) and time. They wait for a common scale.
  struct RealTime {
    std::size_t operation;
    bool is_return;
    double time;
  };
  std::vector<RealTime> real_times_;
};

}  // namespace seriatim::history
