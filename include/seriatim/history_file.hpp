#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "seriatim/history.hpp"
#include "seriatim/limits.hpp"
#include "seriatim/timeline.hpp"

namespace seriatim {

enum class Format {
  detect,  // From the content.
  jsonl,   // Seriatim's own: one operation a line.
  edn,     // Jepsen's entries, as EDN.
  json,    // Jepsen's entries, as JSON.
  log,     // Jepsen's entries, as log lines.
};

struct ReadOptions {
  Format format = Format::detect;
  bool independent = false;  // Jepsen's values are [key value].
  Limits limits = {};
};

struct HistoryFile {
  History<> history;
  std::vector<Timeline::Annotation> annotations;  // What Jepsen's nemesis did.
};

// Reading met one of its limits.
struct LimitReached : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads plain, gzip or zstd input; "-" is standard input. Throws HistoryError or LimitReached.
HistoryFile read_history(const std::string& path, const ReadOptions& options = {});
HistoryFile parse_history(std::string_view bytes, const ReadOptions& options = {});

std::string to_json_lines(const History<>& history);

// Writes the file whole or not at all. Throws std::system_error.
void write_json_lines(const History<>& history, const std::string& path);

}  // namespace seriatim
