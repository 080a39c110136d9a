#pragma once

#include "history/source.hpp"
#include "seriatim/history_file.hpp"

namespace seriatim::history {

// Reads Seriatim's JSON Lines or Jepsen's JSON. Unless the options say which, the first record
// does.
HistoryFile read_json(Source& source, const ReadOptions& options, std::size_t expected_bytes);

}  // namespace seriatim::history
