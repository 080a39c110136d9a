#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

namespace seriatim::smt {

// A 128-bit hash of the text, in hexadecimal.
std::string digest(std::string_view text);

// Remembers facts about queries, such as "unsatisfiable", within a run and from one run to the
// next.
//
// A fact is kept as the digest of the fact, the query and the solver's version: one line in one of
// 256 files that are only appended to. So runs can share the folder without locks, and a damaged
// line is merely a digest of nothing. Safe to share between threads.
class Cache {
 public:
  // With no folder, nothing outlasts the run.
  Cache(std::string folder, std::string solver_version);

  bool knows(std::string_view fact, const std::string& query_digest);
  void learn(std::string_view fact, const std::string& query_digest);
  // A short text can be kept too, until another takes its place. It is empty if it is lost or
  // damaged.
  std::string recall(const std::string& digest) const;
  void keep(const std::string& digest, const std::string& text) const;

 private:
  std::string key_of(std::string_view fact, const std::string& query_digest) const;
  std::string path_of(const std::string& key) const { return folder_ + '/' + key.substr(0, 2); }

  std::string folder_;
  std::string solver_version_;
  std::mutex mutex_;
  std::unordered_set<std::string> files_read_;
  std::unordered_set<std::string> keys_;
};

// $XDG_CACHE_HOME/seriatim/proofs or ~/.cache/seriatim/proofs; empty if neither variable is set.
std::string default_cache_folder();

}  // namespace seriatim::smt
