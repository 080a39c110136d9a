#include "history/records.hpp"

#include <algorithm>
#include <cctype>

#include "history/jepsen.hpp"
#include "seriatim/history.hpp"

namespace seriatim::history {
namespace {

constexpr auto npos = std::string_view::npos;

// Whether the text starts with a bracket that opens a list of maps, unlike that of "[INFO] done".
bool opens_list(std::string_view text) {
  const std::size_t next = text.find_first_not_of(" \t\r\n", 1);
  return next == npos || std::string_view("{#;])").find(text[next]) != npos;
}

// The length of a tag such as "#jepsen.history.Op" if a map follows it, otherwise zero.
std::size_t tag_length(std::string_view line) {
  if (line.size() < 2 || !std::isalpha(static_cast<unsigned char>(line[1]))) return 0;
  const std::size_t brace = line.find_first_not_of(' ', line.find_first_of(" {"));
  return brace != npos && line[brace] == '{' ? brace : 0;
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain(name.substr(name.starts_with(':')));
  for (char& c : plain) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return plain;
}

void reject_empty() {
  throw HistoryError("no operations: expected JSON Lines, or Jepsen's EDN, JSON or log lines", 1);
}

void reject_binary(std::string_view line, std::uint32_t number) {
  if (line.find('\0') != npos) throw HistoryError("this is binary data, not a history", number);
}

bool Records::find_next() {
  while (!source_.window().empty() || source_.read_more()) {
    const char c = source_.window().front();
    if (c == '{') return true;
    if (c == '\n' || c == ' ' || c == ',' || c == '\r' || c == '\t') {
      source_.consume(1, c == '\n');
    } else if ((c == '[' || c == '(') && list_line_ == 0 && opens_list(source_.window())) {
      list_line_ = source_.line();
      source_.consume(1, 0);
    } else if ((c == ']' || c == ')') && list_line_ != 0) {
      list_line_ = 0;
      source_.consume(1, 0);
    } else {
      skip_other_text();
    }
  }
  if (list_line_ == 0) return false;
  throw HistoryError("the list that opens here never closes: the file is cut short", list_line_);
}

void Records::skip_other_text() {
  constexpr std::size_t longest_tag = 256;
  if (source_.window().size() < longest_tag) source_.read_more();
  if (source_.window().starts_with("\xEF\xBB\xBF")) return source_.consume(3, 0);  // Joined files.
  if (source_.window().starts_with('#')) {
    const std::size_t tag = tag_length(source_.window().substr(0, longest_tag));
    if (tag > 0) return source_.consume(tag, 0);
  }
  const std::string_view line = source_.peek_line();
  reject_binary(line, source_.line());
  const bool comment = line.starts_with(';') || line.starts_with("# ") || line.starts_with("//");
  // Anything that could be the remains of an operation must not be dropped in silence.
  const bool suspect = line.find_first_of("{}") != npos || line.find("\":") != npos ||
                       line.find(":type") != npos || line.find(":value") != npos ||
                       is_log_entry(line);
  if (suspect && !comment) {
    throw HistoryError("expected an operation, which starts with '{'", source_.line());
  }
  source_.consume_line(line);
}

std::string_view Records::guess() const {
  constexpr std::size_t longest_guess = 2048;
  std::string_view line = source_.window().substr(0, longest_guess);
  const std::size_t newline = line.find('\n');
  if (newline == npos) return {};
  line = line.substr(0, newline);
  while (line.ends_with(' ') || line.ends_with(',')) line.remove_suffix(1);
  return line.ends_with('}') ? line : std::string_view();
}

std::string_view Records::measure() {
  do {
    const std::string_view text = source_.window();
    std::size_t depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (c == '\\') {
        ++at;
      } else if (c == '"') {
        quoted = !quoted;
      } else if (quoted) {
        continue;
      } else if (c == ';') {
        at = std::min(text.find('\n', at), text.size());
      } else if (c == '{') {
        ++depth;
      } else if (c == '}' && --depth == 0) {
        return text.substr(0, at + 1);
      }
    }
  } while (source_.read_more());
  reject_binary(source_.window(), source_.line());
  throw HistoryError(
      "the entry that starts here never ends: it is cut short, or lacks a '}' or '\"'",
      source_.line());
}

void Records::consume(std::string_view map) {
  source_.consume(map.size(), static_cast<std::size_t>(std::ranges::count(map, '\n')));
}

}  // namespace seriatim::history
