#include "history/json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include "history/jepsen.hpp"
#include "history/json_lines.hpp"
#include "history/records.hpp"
#include "history/value_pool.hpp"

namespace seriatim {
namespace {

namespace dom = simdjson::dom;
using history::ValuePool;

static_assert(history::Source::padding >= simdjson::SIMDJSON_PADDING);

// The parser limits nesting to 1,024 levels, and so this recursion.
[[gnu::noinline]] Value any_value(const dom::element& element, ValuePool& pool);

// Nearly every value is one of these, and they are worth no call.
[[gnu::always_inline]] inline Value to_value(const dom::element& element, ValuePool& pool) {
  if (element.type() == dom::element_type::INT64) return element.get_int64().value_unsafe();
  if (element.is_string()) return pool.text(element.get_string().value_unsafe());
  return element.is_null() ? Value() : any_value(element, pool);
}

Value any_value(const dom::element& element, ValuePool& pool) {
  switch (element.type()) {
    case dom::element_type::UINT64:
      return element.get_uint64().value_unsafe();
    case dom::element_type::DOUBLE:
      return element.get_double().value_unsafe();
    case dom::element_type::BOOL:
      return element.get_bool().value_unsafe();
    case dom::element_type::ARRAY: {
      const dom::array array = element.get_array().value_unsafe();
      const std::size_t height = pool.height();
      for (const dom::element item : array) pool.push(to_value(item, pool));
      return pool.close_array(height);
    }
    case dom::element_type::OBJECT: {
      const dom::object object = element.get_object().value_unsafe();
      std::vector<std::pair<Value, Value>> members;
      for (const auto [key, value] : object)
        members.emplace_back(pool.text(key), to_value(value, pool));
      return Value::object(std::move(members));
    }
    default:
      return {};
  }
}

std::string complaint(simdjson::error_code error) {
  switch (error) {
    case simdjson::NUMBER_ERROR:
      return "a number is malformed, or is an integer of more than 64 bits";
    case simdjson::DEPTH_ERROR:
      return "values nest more than 1,024 deep";
    case simdjson::UTF8_ERROR:
      return "the text is not UTF-8";
    case simdjson::TAPE_ERROR:
      return "this is not valid JSON: look at its commas, colons, quotes and brackets";
    default:
      return fmt::format("this is not valid JSON: {}", simdjson::error_message(error));
  }
}

// Each object of the input in turn.
class Objects {
 public:
  explicit Objects(history::Source& source) : source_(source), records_(source) {}

  bool next() {
    if (!records_.find_next()) return false;
    line = source_.line();
    std::string_view text = records_.guess();
    if (!text.empty() && parse(text) == simdjson::SUCCESS) {
      records_.consume_guess(text);
    } else {
      text = records_.measure();
      if (const auto error = parse(text)) throw HistoryError(complaint(error), line);
      records_.consume(text);
    }
    bytes = text.size();
    return true;
  }

  dom::object object;
  ValuePool pool;
  std::uint32_t line = 0;
  std::size_t bytes = 0;

 private:
  simdjson::error_code parse(std::string_view text) {
    return parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false).get(object);
  }

  history::Source& source_;
  history::Records records_;
  dom::parser parser_;
};

bool is_jepsen_entry(const dom::object& object) {
  const auto has = [&](std::string_view name) {
    return object.at_key_case_insensitive(name).error() == simdjson::SUCCESS;
  };
  return (has("type") || has(":type")) && !has("call");
}

HistoryFile read_entries(Objects& objects, bool independent) {
  history::JepsenHistory history(independent);
  do {
    history::Entry entry{.line = objects.line};
    for (const auto [name, value] : objects.object) {
      if (Value* member = entry.member(name)) *member = to_value(value, objects.pool);
    }
    history.add(std::move(entry));
  } while (objects.next());
  return history.finish();
}

HistoryFile read_operations(Objects& objects, std::size_t expected_bytes) {
  constexpr std::size_t most_reserved = 1 << 24;
  history::JsonLinesHistory history;
  // Early records tend to be the shortest, and pages that are never touched cost nothing.
  history.reserve(std::min(expected_bytes / objects.bytes, most_reserved));
  do {
    history.begin_record(objects.line);
    for (const auto [name, value] : objects.object)
      history.add_member(name, to_value(value, objects.pool));
    history.end_record();
  } while (objects.next());
  return {.history = history.finish()};
}

}  // namespace

Value Value::parse(std::string_view json) {
  dom::parser parser;
  dom::element element;
  if (const auto error = parser.parse(json.data(), json.size()).get(element)) {
    throw std::invalid_argument(complaint(error));
  }
  ValuePool pool;
  return to_value(element, pool);
}

HistoryFile history::read_json(Source& source, const ReadOptions& options,
                               std::size_t expected_bytes) {
  Objects objects(source);
  if (!objects.next()) reject_empty();
  if (options.format == Format::detect ? is_jepsen_entry(objects.object)
                                       : options.format == Format::json) {
    return read_entries(objects, options.independent);
  }
  if (options.independent) {
    throw HistoryError("--independent is for Jepsen's histories; this format has \"key\"");
  }
  return read_operations(objects, expected_bytes);
}

}  // namespace seriatim
