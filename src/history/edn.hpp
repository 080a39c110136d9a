#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "history/value_pool.hpp"
#include "seriatim/value.hpp"

namespace seriatim::history {

// Reads EDN (github.com/edn-format/edn) as JSON values. Keywords, symbols and characters become
// text, lists become arrays, sets become sorted arrays, and tags are dropped.
class EdnParser {
 public:
  // `line` is the number of the text's first line, for errors.
  EdnParser(std::string_view text, std::uint32_t line, ValuePool& pool)
      : text_(text), line_(line), pool_(pool) {}

  Value value();

  // For reading a map's members one by one.
  void open_map();
  bool close(char bracket);
  // A keyword's name, without building a Value; empty, with the key skipped, for any other key.
  std::string_view key();

  std::string_view parsed() const { return text_.substr(0, at_); }

 private:
  bool at_end();
  void skip_space();
  bool skip_comment();
  std::string_view token();
  std::vector<Value> items(char bracket);
  Value array(char bracket);
  Value map();
  Value dispatch();
  Value string();
  void append_escape(std::string& out);
  Value atom(std::string_view word);
  [[noreturn]] void fail(const std::string& message) const;

  std::string_view text_;
  std::uint32_t line_;
  ValuePool& pool_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace seriatim::history
