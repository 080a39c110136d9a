#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "history/jepsen.hpp"
#include "history/json.hpp"
#include "history/records.hpp"
#include "history/source.hpp"
#include "seriatim/history_file.hpp"
#include "system/descriptor.hpp"

namespace seriatim {
namespace {

using history::Source;

constexpr auto npos = std::string_view::npos;

// The format that a line at the start of `text` belongs to, if it shows one. Format::jsonl stands
// for both kinds of JSON.
std::optional<Format> format_shown_by(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  std::size_t start = line.find_first_not_of(" \t\r[(");
  if (start == npos || line[start] == ';' || line.substr(start).starts_with("# ")) return {};
  if (line[start] == '#') start = line.find('{', start);
  if (start != npos && line[start] == '{') {
    const std::size_t key = text.find_first_not_of(" \t\r\n", start + 1);
    return key != npos && (text[key] == ':' || text[key] == ';') ? Format::edn : Format::jsonl;
  }
  if (history::is_log_entry(line)) return Format::log;
  return {};
}

// Looks ahead without consuming. A log may have any amount of other text before its first entry.
Format detect_format(Source& source) {
  constexpr std::size_t farthest = 1 << 20;
  while (source.window().size() < farthest) {
    for (std::string_view text = source.window(); !text.empty();) {
      if (const auto format = format_shown_by(text)) {
        // Jepsen's log begins by printing the test, which is a map too.
        const bool is_test_map = *format == Format::edn && text.data() != source.window().data() &&
                                 source.window().substr(0, 200).find("jepsen.") != npos &&
                                 source.window().substr(0, 200).find("INFO") != npos;
        return is_test_map ? Format::log : *format;
      }
      text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    if (!source.read_more()) break;
  }
  return Format::log;
}

HistoryFile read(Source& source, const ReadOptions& options, std::size_t expected_bytes) {
  const Format format = options.format == Format::detect ? detect_format(source) : options.format;
  if (format == Format::edn) return history::read_edn(source, options.independent);
  if (format == Format::log) return history::read_log(source, options.independent);
  return history::read_json(source, options, expected_bytes);
}

}  // namespace

HistoryFile read_history(const std::string& path, const ReadOptions& options) {
  // Without O_NONBLOCK, opening a named pipe would wait beyond any time limit.
  const system::Descriptor file(path == "-"
                                    ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || fstat(file.number(), &status) != 0) {
    throw HistoryError(fmt::format("cannot open {}: {}", path, std::strerror(errno)));
  }
  Source source(file.number(), options.limits);
  return read(source, options, static_cast<std::size_t>(status.st_size));
}

HistoryFile parse_history(std::string_view bytes, const ReadOptions& options) {
  Source source(bytes, options.limits);
  return read(source, options, bytes.size());
}

}  // namespace seriatim
