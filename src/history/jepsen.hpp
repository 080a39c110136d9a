#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "history/source.hpp"
#include "seriatim/history_file.hpp"

namespace seriatim::history {

// One of Jepsen's entries, in whichever format it was written.
struct Entry {
  Value process, type, f, value, key, time, error;
  std::uint32_t line = 0;

  // Where the member with this name goes; null for one that does not matter.
  Value* member(std::string_view name);
};

// Pairs invocations with completions. Their order is the file's: `:time` may run backwards.
class JepsenHistory {
 public:
  explicit JepsenHistory(bool independent) : independent_(independent) {}

  void add(Entry entry);
  bool has_calls() const { return !failed_.empty(); }
  // The history is empty if every call failed, or if only the nemesis acted.
  HistoryFile finish();

 private:
  static constexpr std::size_t idle = ~std::size_t{0};

  void invoke(Entry& entry, std::size_t& running);
  void complete(Entry& entry, std::size_t& running);
  void annotate(const Entry& entry);
  void split_key(Entry& entry) const;
  Time now() const { return static_cast<Time>(times_.size() - 1); }

  bool independent_;
  HistoryFile file_;
  std::unordered_map<Value, std::size_t> running_;  // Each process's open operation, or `idle`.
  std::vector<bool> failed_;
  std::vector<Time> times_;  // Each entry's `:time`.
  bool annotation_is_open_ = false;
};

HistoryFile read_edn(Source& source, bool independent);
HistoryFile read_log(Source& source, bool independent);

// Whether the line holds a process, a type and an operation, as Jepsen logs them.
bool is_log_entry(std::string_view line);

}  // namespace seriatim::history
