#include "history/jepsen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "history/edn.hpp"
#include "history/records.hpp"

namespace seriatim::history {
namespace {

const Value invoke_type = "invoke", ok_type = "ok", fail_type = "fail", info_type = "info";

bool is_type(const Value& type) {
  return type == invoke_type || type == ok_type || type == fail_type || type == info_type;
}

bool is_pair(const Value& value) { return value.is_array() && value.items().size() == 2; }

// If values are under another name, every write and read is of nil, and any history holds.
void reject_valueless(const History<>& history) {
  const auto has_value = [](const Operation<>& operation) {
    return !operation.input.input.is_null() || !operation.output.is_null();
  };
  if (std::ranges::any_of(history, has_value)) return;
  for (const Operation<>& operation : history) {
    if (operation.input.f != "write") continue;
    throw HistoryError("no entry has a \"value\", not even this write: is it misnamed?",
                       operation.line);
  }
}

// Cuts `text` down to the map that it starts with.
Entry parse_map(std::string_view& text, std::uint32_t line, ValuePool& pool) {
  Entry entry{.line = line};
  EdnParser parser(text, line, pool);
  for (parser.open_map(); !parser.close('}');) {
    Value* member = entry.member(parser.key());
    Value value = parser.value();
    if (member) *member = std::move(value);
  }
  text = parser.parsed();
  return entry;
}

}  // namespace

Value* Entry::member(std::string_view name) {
  if (name == "process") return &process;
  if (name == "type") return &type;
  if (name == "f") return &f;
  if (name == "value") return &value;
  if (name == "key") return &key;
  if (name == "time") return &time;
  if (name == "error") return &error;
  if (name == "index") return nullptr;
  const std::string plain = plain_name(name);
  return plain == name ? nullptr : member(plain);
}

void JepsenHistory::add(Entry entry) {
  if (!is_type(entry.type)) entry.type = plain_name(entry.type.text());
  if (!is_type(entry.type)) {
    throw HistoryError("an entry's type must be invoke, ok, fail or info", entry.line);
  }
  if (entry.process.is_null()) throw HistoryError("the entry has no process", entry.line);
  if (entry.f.text().starts_with(':')) entry.f = entry.f.text().substr(1);
  times_.push_back(entry.time.integer().value_or(0));
  std::size_t& running = running_.try_emplace(entry.process, idle).first->second;
  const bool is_nemesis =
      entry.process.is_string() && (plain_name(entry.process.text()).starts_with("nemesis") ||
                                    (entry.type == info_type && running == idle));
  if (is_nemesis) {
    annotate(entry);
  } else if (entry.type == invoke_type) {
    invoke(entry, running);
  } else {
    complete(entry, running);
  }
}

void JepsenHistory::split_key(Entry& entry) const {
  if (!is_pair(entry.value)) {
    throw HistoryError(fmt::format("with --independent a value must be [key value], not {}",
                                   entry.value.to_json()),
                       entry.line);
  }
  entry.key = entry.value.items()[0];
  entry.value = entry.value.items()[1];
}

void JepsenHistory::invoke(Entry& entry, std::size_t& running) {
  if (running != idle) {
    throw HistoryError(fmt::format("process {} calls again while its call on line {} is open",
                                   entry.process.to_json(), file_.history[running].line),
                       entry.line);
  }
  if (!entry.f.is_string())
    throw HistoryError("the entry has no f: an operation's name", entry.line);
  if (independent_) {
    split_key(entry);
  } else if (is_pair(entry.value) && entry.value.items()[1].is_null() &&
             (entry.f == "read" || entry.f == "get")) {
    throw HistoryError(fmt::format("this {} is called with {}, which looks like [key value]: "
                                   "pass --independent",
                                   entry.f.text(), entry.value.to_json()),
                       entry.line);
  }
  running = file_.history.size();
  failed_.push_back(false);
  file_.history.push_back(
      {.process = std::move(entry.process),
       .input = {std::move(entry.f), std::move(entry.value), std::move(entry.key)},
       .call = now(),
       .line = entry.line});
}

// Arguments come from the invocation: a completion may hold `:timed-out` instead.
void JepsenHistory::complete(Entry& entry, std::size_t& running) {
  if (running == idle) {
    throw HistoryError(fmt::format("process {} returns without a call", entry.process.to_json()),
                       entry.line);
  }
  const std::size_t index = std::exchange(running, idle);
  Operation<>& operation = file_.history[index];
  const auto mismatch = [&](const Value& now, const Value& called) {
    return HistoryError(
        fmt::format("process {} returns from {}, but on line {} it called {}",
                    entry.process.to_json(), now.to_json(), operation.line, called.to_json()),
        entry.line);
  };
  if (!entry.f.is_null() && entry.f != operation.input.f)
    throw mismatch(entry.f, operation.input.f);
  if (!entry.error.is_null()) operation.metadata = Value::object({{"error", entry.error}});
  failed_[index] = entry.type == fail_type;
  if (entry.type != ok_type) return;
  if (independent_) split_key(entry);
  if (!entry.key.is_null() && entry.key != operation.input.key) {
    throw mismatch(entry.key, operation.input.key);
  }
  operation.ret = now();
  // A cas that completes has swapped; its value only repeats the arguments.
  const bool swapped = operation.input.f == "cas" && !entry.value.boolean();
  operation.output = swapped ? Value(true) : std::move(entry.value);
}

// The nemesis logs each action twice, as it begins and as it ends.
void JepsenHistory::annotate(const Entry& entry) {
  const std::string lane(entry.process.text());
  const std::string label(entry.f.text());
  std::vector<Timeline::Annotation>& annotations = file_.annotations;
  annotation_is_open_ =
      !annotation_is_open_ || annotations.back().label != label || annotations.back().lane != lane;
  if (annotation_is_open_) annotations.push_back({.lane = lane, .start = now(), .label = label});
  annotations.back().end = now();
  if (entry.value.is_null()) return;
  annotations.back().details = entry.value.is_string() ? entry.value.text() : entry.value.to_json();
}

HistoryFile JepsenHistory::finish() {
  if (times_.empty()) reject_empty();
  reject_valueless(file_.history);
  History<>& history = file_.history;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < history.size(); ++i) {
    if (!failed_[i]) std::swap(history[kept++], history[i]);
  }
  history.resize(kept);
  // Real times make a better picture, and change nothing if they agree with the file's order.
  if (std::ranges::adjacent_find(times_, std::greater_equal()) == times_.end() &&
      times_.back() != never) {
    const auto retime = [&](Time& time) { time = times_[static_cast<std::size_t>(time)]; };
    for (Operation<>& operation : history) {
      retime(operation.call);
      if (operation.returned()) retime(operation.ret);
    }
    for (Timeline::Annotation& annotation : file_.annotations) {
      retime(annotation.start);
      retime(annotation.end);
    }
  }
  return std::move(file_);
}

HistoryFile read_edn(Source& source, bool independent) {
  JepsenHistory history(independent);
  ValuePool pool;
  for (Records records(source); records.find_next();) {
    std::optional<Entry> entry;
    try {
      if (std::string_view map = records.guess(); !map.empty()) {
        entry = parse_map(map, source.line(), pool);
        records.consume_guess(map);
      }
    } catch (const HistoryError&) {
      entry.reset();  // The map may go on below.
    }
    if (!entry) {
      std::string_view map = records.measure();
      entry = parse_map(map, source.line(), pool);
      records.consume(map);
    }
    history.add(std::move(*entry));
  }
  return history.finish();
}

}  // namespace seriatim::history
