#include "history/source.hpp"

#include <archive.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "seriatim/history_file.hpp"

namespace seriatim::history {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t longest_entry = 1 << 26;
constexpr std::size_t reads_between_memory_checks = 32;

}  // namespace

Source::Source(const Limits& limits)
    : budget_(limits), archive_(archive_read_new(), archive_read_free) {
  archive_read_support_filter_gzip(archive_.get());
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_format_raw(archive_.get());
  archive_read_support_format_empty(archive_.get());
}

Source::Source(int descriptor, const Limits& limits) : Source(limits) {
  descriptor_ = descriptor;
  block_ = std::make_unique_for_overwrite<char[]>(block_bytes);
  const auto read = [](archive*, void* data, const void** block) -> la_ssize_t {
    Source& self = *static_cast<Source*>(data);
    *block = self.block_.get();
    try {
      return static_cast<la_ssize_t>(self.read_block());
    } catch (const std::exception&) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  start(archive_read_open(archive_.get(), this, nullptr, read, nullptr));
}

Source::Source(std::string_view bytes, const Limits& limits) : Source(limits) {
  start(archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()));
}

void Source::start(int status) {
  archive_entry* entry = nullptr;
  if (status == ARCHIVE_OK) status = archive_read_next_header(archive_.get(), &entry);
  ended_ = status == ARCHIVE_EOF;
  if (failure_ || (status != ARCHIVE_OK && !ended_)) fail_to_read();
  read_more();
  if (window().starts_with("\xEF\xBB\xBF")) consume(3, 0);
  if (window().starts_with("\xFF\xFE") || window().starts_with("\xFE\xFF")) {
    throw HistoryError("the file is UTF-16: save it as UTF-8");
  }
}

// Waits in short spells, so that a silent pipe cannot outlast the time limit or Ctrl-C.
std::size_t Source::read_block() {
  constexpr int spell_milliseconds = 50;
  for (pollfd wanted{.fd = descriptor_, .events = POLLIN};;) {
    if (poll(&wanted, 1, spell_milliseconds) > 0) {
      const ssize_t count = read(descriptor_, block_.get(), block_bytes);
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR && errno != EAGAIN) {
        throw HistoryError(fmt::format("cannot read the file: {}", std::strerror(errno)));
      }
    }
    enforce_limits();
  }
}

void Source::fail_to_read() const {
  if (failure_) std::rethrow_exception(failure_);
  const char* cause = archive_error_string(archive_.get());
  throw HistoryError(
      fmt::format("the compressed data is damaged or cut short: {}", cause ? cause : "no reason"));
}

void Source::enforce_limits() {
  const bool measure = ++reads_ % reads_between_memory_checks == 0;
  if (const auto reason = budget_.exhausted(measure ? system::resident_bytes() : 0)) {
    throw LimitReached(fmt::format("{} while reading line {}", *reason, line_));
  }
}

bool Source::read_more() {
  if (ended_) return false;
  enforce_limits();
  const std::size_t kept = end_ - begin_;
  if (kept > longest_entry) throw HistoryError("a line or entry is longer than 64 MB", line_);
  // Doubling keeps the cost of scanning a long entry again and again linear.
  const std::size_t wanted = std::max(block_bytes, kept);
  std::memmove(buffer_.data(), buffer_.data() + begin_, kept);
  if (buffer_.size() < kept + wanted + padding) buffer_.resize(kept + wanted + padding);
  const la_ssize_t count = archive_read_data(archive_.get(), buffer_.data() + kept, wanted);
  if (count < 0 || failure_) fail_to_read();
  begin_ = 0;
  end_ = kept + static_cast<std::size_t>(count);
  ended_ = count == 0;
  mend_line_endings(kept);
  return !ended_;
}

// Makes CR end a line, or a comment would swallow the rest of an old Mac's file. The LF of a CRLF
// becomes a space.
void Source::mend_line_endings(std::size_t from) {
  if (from == end_ || (!after_return_ && window().find('\r', from) == std::string_view::npos))
    return;
  for (char& c : std::span(buffer_).subspan(from, end_ - from)) {
    const bool follows_return = std::exchange(after_return_, c == '\r');
    c = c == '\r' ? '\n' : c == '\n' && follows_return ? ' ' : c;
  }
}

void Source::reject_length() { throw HistoryError("the file has over two billion lines"); }

std::string_view Source::peek_line() {
  do {
    const std::size_t newline = window().find('\n');
    if (newline != std::string_view::npos) return window().substr(0, newline + 1);
  } while (read_more());
  return window();
}

}  // namespace seriatim::history
