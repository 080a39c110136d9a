// Jepsen logs an entry as "<prefix> PROCESS :TYPE :F VALUE [ERROR]". The prefix varies with its
// version, and other lines come between the entries.
#include <algorithm>
#include <optional>

#include "history/edn.hpp"
#include "history/jepsen.hpp"
#include "history/records.hpp"

namespace seriatim::history {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };

// Removes the first word from the text.
inline std::string_view take_word(std::string_view& text) {
  const auto start = std::ranges::find_if_not(text, is_blank);
  const auto end = std::find_if(start, text.end(), is_blank);
  const std::string_view word(start, end);
  text = {end, text.end()};
  return word;
}

bool is_process(std::string_view word) {
  return word.starts_with(":nemesis") ||
         (!word.empty() && std::ranges::all_of(word, [](char c) { return '0' <= c && c <= '9'; }));
}

bool is_type(std::string_view word) {
  if (!word.starts_with(':')) return false;
  const std::string type = plain_name(word);
  return type == "invoke" || type == "ok" || type == "fail" || type == "info";
}

// The line from the word before the first type that fits its neighbours. Maps that the log quotes
// are passed over.
std::optional<std::string_view> find_words(std::string_view line, auto fit) {
  std::string_view previous;
  const bool has_maps = line.find('{') != npos;
  std::ptrdiff_t depth = 0;
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (depth <= 0 && is_type(word) && fit(previous, word, rest)) {
      return std::string_view((previous.empty() ? word : previous).begin(), line.end());
    }
    if (has_maps) depth += std::ranges::count(word, '{') - std::ranges::count(word, '}');
    previous = word;
  }
  return std::nullopt;
}

// The line from its process onwards.
std::optional<std::string_view> entry_of(std::string_view line) {
  return find_words(line, [](std::string_view before, std::string_view, std::string_view) {
    return is_process(before);
  });
}

// To skip such a line would lose an operation or its result. Losing an `:info` changes nothing.
bool resembles_entry(std::string_view line) {
  const auto fit = [](std::string_view before, std::string_view type, std::string_view after) {
    return before != ":type" && plain_name(type) != "info" && take_word(after).starts_with(':');
  };
  const bool is_edn_call =
      line.starts_with('{') && line.substr(0, line.find('{', 1)).find(":type :invoke") != npos;
  return is_edn_call || find_words(line, fit);
}

Entry parse_entry(std::string_view text, std::uint32_t line, ValuePool& pool) {
  std::string_view rest = text;
  for (int word = 0; word < 3; ++word) take_word(rest);
  if (entry_of(rest.substr(0, rest.find('"'))))
    throw HistoryError("two entries share this line", line);
  Entry entry{.line = line};
  EdnParser parser(text, line, pool);
  entry.process = parser.value();
  entry.type = parser.value();
  entry.f = parser.value();
  if (entry.process.is_string()) {
    // What the nemesis reports is often not EDN.
    while (!rest.empty() && is_blank(rest.back())) rest.remove_suffix(1);
    while (!rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
    if (rest != "nil") entry.value = rest;
  } else {
    entry.value = parser.value();
  }
  return entry;
}

}  // namespace

bool is_log_entry(std::string_view line) { return entry_of(line).has_value(); }

HistoryFile read_log(Source& source, bool independent) {
  JepsenHistory history(independent);
  ValuePool pool;
  bool after_entry = false;
  for (std::string_view line; !(line = source.peek_line()).empty(); source.consume_line(line)) {
    const std::optional<std::string_view> entry = entry_of(line);
    if (entry) {
      history.add(parse_entry(entry->substr(0, entry->find('\n')), source.line(), pool));
    } else {
      reject_binary(line, source.line());
      if (resembles_entry(line)) {
        throw HistoryError(
            "expected an entry as Jepsen logs it: a process's number, :type, :f and a value",
            source.line());
      }
      if (after_entry && !line.ends_with('\n') && !std::ranges::all_of(line, is_blank)) {
        throw HistoryError("the last line is cut short", source.line());
      }
    }
    after_entry = entry.has_value();
  }
  // Lines that are not understood are skipped, so finding no call must not pass for a clean run.
  if (!history.has_calls()) reject_empty();
  return history.finish();
}

}  // namespace seriatim::history
