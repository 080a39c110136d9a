#include "history/json_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "history/records.hpp"
#include "seriatim/history_file.hpp"
#include "system/files.hpp"

namespace seriatim {
namespace history {

void JsonLinesHistory::begin_record(std::uint32_t line) {
  history_.emplace_back().line = line;
  in_record_ = 0;
}

void JsonLinesHistory::add_unusual_member(std::string_view name, Value&& value) {
  const Member member = member_named(plain_name(name));
  if (member == other) {
    in_record_ |= 1U << other;
    others_.emplace_back(name, std::move(value));
  } else if (in_record_ >> member & 1) {
    throw HistoryError(fmt::format("\"{}\" appears twice", name), history_.back().line);
  } else {
    store(member, std::move(value));
  }
}

Time JsonLinesHistory::inexact_time(const Value& value, std::string_view name) {
  if (value.kind() != Value::Kind::real) {
    throw HistoryError(
        fmt::format("\"{}\" must be a number of at most 63 bits, not {}", name, value.to_json()),
        history_.back().line);
  }
  real_times_.push_back({history_.size() - 1, name == "return", *value.real()});
  return 0;
}

void JsonLinesHistory::end_record() {
  Operation<>& operation = history_.back();
  in_file_ |= in_record_;
  if (!operation.input.f.is_string()) {
    throw HistoryError("the operation needs \"f\": its name, as a string", operation.line);
  }
  if (!(in_record_ >> call & 1)) {
    throw HistoryError("the operation needs \"call\": the time at which it began", operation.line);
  }
  if (others_.empty()) return;
  if (!(in_record_ >> ret & 1)) reject_misnamed_return();
  if (!operation.metadata.is_null()) others_.emplace_back("metadata", operation.metadata);
  operation.metadata = Value::object(std::exchange(others_, {}));
}

// Files from several recorders may be joined, so that only some operations have the wrong name.
void JsonLinesHistory::reject_misnamed_return() const {
  constexpr std::string_view look_alikes[] = {"ret",   "returned", "return_time", "end",
                                              "ended", "end_time", "finish",      "finished",
                                              "stop",  "completed"};
  const Operation<>& operation = history_.back();
  for (const auto& [name, value] : others_) {
    if (!value.real() || std::ranges::count(look_alikes, plain_name(name.text())) == 0) continue;
    throw HistoryError(
        fmt::format("the operation has no \"return\": is {} misnamed?", name.to_json()),
        operation.line);
  }
}

// Under another name, a member would pass for metadata: with no "return" anywhere, any history
// holds.
void JsonLinesHistory::reject_misnamed(Member member, std::string_view name,
                                       std::initializer_list<std::string_view> look_alikes) const {
  if ((in_file_ >> member & 1) || !(in_file_ >> other & 1)) return;
  for (const Operation<>& operation : history_) {
    const std::span<const Value> members = operation.metadata.items();
    for (std::size_t i = 0; i < members.size(); i += 2) {
      const bool surely_has_it = member == ret || (member == input && operation.input.f == "write");
      if (!surely_has_it && std::ranges::count(look_alikes, plain_name(members[i].text())) == 0)
        continue;
      throw HistoryError(
          fmt::format("no operation has \"{}\", and {} is not a member that Seriatim "
                      "knows: is it misnamed?",
                      name, members[i].to_json()),
          operation.line);
    }
  }
}

// Multiplies every time by the largest power of ten that leaves room, up to a billion.
void JsonLinesHistory::scale_real_times() {
  constexpr long double room = 0x1p62L;
  long double largest = 1;
  const auto measure = [&](long double time) { largest = std::max(largest, std::abs(time)); };
  for (const RealTime& real : real_times_) measure(real.time);
  for (const Operation<>& operation : history_) {
    measure(operation.call);
    if (operation.returned()) measure(operation.ret);
  }
  if (largest > room) throw HistoryError("times with fractions are mixed with very large ones");
  Time scale = 1'000'000'000;
  while (largest * scale > room) scale /= 10;
  for (Operation<>& operation : history_) {
    operation.call *= scale;
    if (operation.returned()) operation.ret *= scale;
  }
  for (const RealTime& real : real_times_) {
    Operation<>& operation = history_[real.operation];
    (real.is_return ? operation.ret : operation.call) =
        std::llround(static_cast<long double>(real.time) * scale);
  }
}

History<> JsonLinesHistory::finish() {
  reject_misnamed(ret, "return", {});
  reject_misnamed(input, "input", {"value", "val", "arg", "args", "argument", "arguments", "in"});
  reject_misnamed(output, "output", {"value", "val", "result", "response", "out"});
  if (!real_times_.empty()) scale_real_times();
  return std::move(history_);
}

}  // namespace history

std::string to_json_lines(const History<>& history) {
  std::string out;
  const auto add = [&](std::string_view name, const Value& value) {
    if (!value.is_null()) out.append(",\"").append(name).append("\":").append(value.to_json());
  };
  for (const Operation<>& operation : history) {
    out.append("{\"process\":").append(operation.process.to_json());
    add("f", operation.input.f);
    add("key", operation.input.key);
    add("input", operation.input.input);
    if (operation.returned()) add("output", operation.output);
    add("call", operation.call);
    if (operation.returned()) add("return", operation.ret);
    add("metadata", operation.metadata);
    out += "}\n";
  }
  return out;
}

void write_json_lines(const History<>& history, const std::string& path) {
  system::write_file(path, to_json_lines(history));
}

}  // namespace seriatim
