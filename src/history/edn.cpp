#include "history/edn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "seriatim/history.hpp"

namespace seriatim::history {
namespace {

constexpr int deepest = 1000;

constexpr std::array<bool, 256> set_of(std::string_view members) {
  std::array<bool, 256> set{};
  for (const char c : members) set[static_cast<unsigned char>(c)] = true;
  return set;
}

bool is_space(char c) {
  static constexpr auto spaces = set_of(" \t\r\n,");
  return spaces[static_cast<unsigned char>(c)];
}

bool ends_token(char c) {
  static constexpr auto delimiters = set_of(" \t\r\n,()[]{}\";");
  return delimiters[static_cast<unsigned char>(c)];
}

template <class Number>
std::optional<Number> whole_word_as(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

}  // namespace

void EdnParser::fail(const std::string& message) const {
  const auto newlines = std::ranges::count(text_.substr(0, at_), '\n');
  throw HistoryError(message, line_ + static_cast<std::uint32_t>(newlines));
}

inline void EdnParser::skip_space() {
  do {
    std::size_t at = at_;
    while (at < text_.size() && is_space(text_[at])) ++at;
    at_ = at;
  } while (at_ < text_.size() && (text_[at_] == ';' || text_[at_] == '#') && skip_comment());
}

bool EdnParser::skip_comment() {
  if (text_[at_] == ';') {
    at_ = std::min(text_.find('\n', at_), text_.size());
    return true;
  }
  if (!text_.substr(at_).starts_with("#_")) return false;
  at_ += 2;
  value();
  return true;
}

inline bool EdnParser::at_end() {
  skip_space();
  return at_ == text_.size();
}

inline std::string_view EdnParser::token() {
  std::size_t end = at_ + 1;
  while (end < text_.size() && !ends_token(text_[end])) ++end;
  const std::size_t start = std::exchange(at_, end);
  return text_.substr(start, end - start);
}

void EdnParser::open_map() {
  if (at_end() || text_[at_] != '{') fail("expected '{'");
  ++at_;
}

bool EdnParser::close(char bracket) {
  if (at_end()) fail(fmt::format("'{}' is missing: the entry is cut short", bracket));
  if (text_[at_] != bracket) return false;
  ++at_;
  return true;
}

std::string_view EdnParser::key() {
  if (!at_end() && text_[at_] == ':') return token().substr(1);
  value();
  return {};
}

Value EdnParser::value() {
  if (++depth_ > deepest) fail(fmt::format("values nest more than {} deep", deepest));
  if (at_end()) fail("a value is missing: the entry is cut short");
  const char c = text_[at_];
  Value result;
  if (c == '[' || c == '(') {
    result = array(c == '[' ? ']' : ')');
  } else if (c == '{') {
    result = map();
  } else if (c == '"') {
    result = string();
  } else if (c == '#') {
    result = dispatch();
  } else if (c == '\\') {
    if (++at_ == text_.size()) fail("a character is missing after '\\'");
    result = token();
  } else if (ends_token(c)) {
    fail(fmt::format("expected a value, not '{}'", c));
  } else {
    result = atom(token());
  }
  --depth_;
  return result;
}

std::vector<Value> EdnParser::items(char bracket) {
  ++at_;
  std::vector<Value> items;
  while (!close(bracket)) items.push_back(value());
  return items;
}

Value EdnParser::array(char bracket) {
  const std::size_t height = pool_.height();
  for (++at_; !close(bracket);) pool_.push(value());
  return pool_.close_array(height);
}

Value EdnParser::map() {
  const std::vector<Value> flat = items('}');
  if (flat.size() % 2 != 0) fail("a map has a key with no value");
  std::vector<std::pair<Value, Value>> members;
  for (std::size_t i = 0; i < flat.size(); i += 2) members.emplace_back(flat[i], flat[i + 1]);
  return Value::object(std::move(members));
}

Value EdnParser::dispatch() {
  const std::string_view tag = token();
  if (tag.starts_with("##")) return tag.substr(2);  // ##Inf, ##NaN
  if (tag.starts_with("#'")) return tag;            // A Clojure var, in a stack trace.
  if (tag != "#" || !text_.substr(at_).starts_with('{')) return value();
  std::vector<Value> members = items('}');
  std::ranges::sort(members);
  return Value::array(std::move(members));
}

Value EdnParser::string() {
  std::string text;
  for (++at_;;) {
    std::size_t stop = at_;
    while (stop < text_.size() && text_[stop] != '"' && text_[stop] != '\\') ++stop;
    if (stop == text_.size()) fail("a string never ends: the entry is cut short");
    const std::string_view piece = text_.substr(at_, stop - at_);
    at_ = stop + 1;
    if (text_[stop] == '"') return pool_.text(text.empty() ? piece : text.append(piece));
    text += piece;
    append_escape(text);
  }
}

void EdnParser::append_escape(std::string& out) {
  if (at_ == text_.size()) return;
  constexpr std::string_view letters = "ntrbf";
  constexpr std::string_view meanings = "\n\t\r\b\f";
  if (text_[at_] != 'u') {
    const std::size_t known = letters.find(text_[at_]);
    out += known == std::string_view::npos ? text_[at_] : meanings[known];
    ++at_;
    return;
  }
  // A run of \uXXXX means what it does in JSON, surrogate pairs included.
  constexpr std::size_t escape_length = 6;
  const std::size_t start = --at_;
  while (text_.substr(at_).starts_with("\\u")) at_ = std::min(at_ + escape_length, text_.size());
  try {
    const Value decoded = Value::parse(fmt::format("\"{}\"", text_.substr(start, at_ - start)));
    out += decoded.text();
  } catch (const std::invalid_argument&) {
    fail("a string has a bad \\u escape");
  }
}

Value EdnParser::atom(std::string_view word) {
  if (word[0] == ':') return pool_.text(word.substr(1));
  if (word == "nil") return {};
  if (word == "true" || word == "false") return word == "true";
  std::string_view digits = word.substr(word[0] == '+');
  const std::size_t first = digits.starts_with('-');
  if (first >= digits.size() || digits[first] < '0' || digits[first] > '9') return word;
  if (digits.ends_with('N') || digits.ends_with('M')) digits.remove_suffix(1);
  if (const auto number = whole_word_as<std::int64_t>(digits)) return *number;
  if (const auto number = whole_word_as<std::uint64_t>(digits)) return *number;
  if (digits.find_first_of(".eE") != std::string_view::npos) {
    if (const auto number = whole_word_as<double>(digits)) return *number;
  }
  return digits;  // A ratio, an address or a huge integer: text keeps it exact.
}

}  // namespace seriatim::history
