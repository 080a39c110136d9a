#pragma once

#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "seriatim/limits.hpp"
#include "system/budget.hpp"

struct archive;

namespace seriatim::history {

// The text of a plain or compressed input, a window at a time, so that memory does not grow with
// the size of the file.
class Source {
 public:
  // simdjson may read this far past the end of what it is given.
  static constexpr std::size_t padding = 64;

  // Neither takes ownership.
  Source(int descriptor, const Limits& limits);
  Source(std::string_view bytes, const Limits& limits);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  // What has been read and not consumed.
  std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }
  // Lengthens the window, which may move it. False at the end of the input.
  bool read_more();
  // Drops the start of the window, in which `newlines` lines end.
  void consume(std::size_t bytes, std::size_t newlines) {
    if (line_ + newlines > std::numeric_limits<std::int32_t>::max()) reject_length();
    begin_ += bytes;
    line_ += static_cast<std::uint32_t>(newlines);
  }

  // The rest of the current line, with its newline if it has one. Empty at the end of the input.
  std::string_view peek_line();
  void consume_line(std::string_view line) { consume(line.size(), line.ends_with('\n')); }

  // The number of the line on which the window starts.
  std::uint32_t line() const { return line_; }

 private:
  explicit Source(const Limits& limits);
  void start(int status);
  [[noreturn]] void fail_to_read() const;
  [[noreturn]] static void reject_length();
  void enforce_limits();
  std::size_t read_block();
  void mend_line_endings(std::size_t from);

  system::Budget budget_;
  int descriptor_ = -1;
  std::unique_ptr<char[]> block_;
  std::exception_ptr failure_;  // Of a read: exceptions cannot pass through libarchive.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t reads_ = 0;
  std::uint32_t line_ = 1;
  bool ended_ = false;
  bool after_return_ = false;
};

}  // namespace seriatim::history
