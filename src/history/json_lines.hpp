#pragma once

#include <cstdint>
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
  void add_member(std::string_view name, Value&& value);
  void end_record();
  History<> finish();

 private:
  enum Member : unsigned { process, f, key, input, output, call, ret, metadata, other };

  static Member member_named(std::string_view name);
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
