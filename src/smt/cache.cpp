#include "smt/cache.hpp"

#define XXH_INLINE_ALL
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>

#include "system/descriptor.hpp"

namespace seriatim::smt {
namespace {

constexpr int format_version = 1;
constexpr std::size_t largest_file = 1 << 16;  // A fuller one starts again.

std::string read_what_there_is(const std::string& path) {
  const system::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string text;
  while (file && text.size() <= largest_file && system::read_some(file.number(), text)) continue;
  return text;
}

}  // namespace

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// A cache that cannot be made, read or written only costs time, so no such failure is reported.
Cache::Cache(std::string folder, std::string solver_version)
    : folder_(std::move(folder)), solver_version_(std::move(solver_version)) {
  for (std::size_t end = 1; end <= folder_.size(); ++end) {
    if (end == folder_.size() || folder_[end] == '/') mkdir(folder_.substr(0, end).c_str(), 0700);
  }
}

std::string Cache::key_of(std::string_view fact, const std::string& query_digest) const {
  return digest(fmt::format("{} {} {} {}", format_version, solver_version_, fact, query_digest));
}

bool Cache::knows(std::string_view fact, const std::string& query_digest) {
  const std::string key = key_of(fact, query_digest);
  const std::lock_guard lock(mutex_);
  if (!folder_.empty() && files_read_.insert(path_of(key)).second) {
    const std::string text = read_what_there_is(path_of(key));
    if (text.size() > largest_file) unlink(path_of(key).c_str());
    for (std::size_t end = text.find('\n', key.size()); end != std::string::npos;
         end = text.find('\n', end + 1)) {
      keys_.insert(text.substr(end - key.size(), key.size()));
    }
  }
  return keys_.contains(key);
}

void Cache::learn(std::string_view fact, const std::string& query_digest) {
  const std::string key = key_of(fact, query_digest);
  const std::lock_guard lock(mutex_);
  if (!keys_.insert(key).second || folder_.empty()) return;
  const system::Descriptor file(
      open(path_of(key).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
  if (file) system::write_all(file.number(), key + '\n');
}

std::string Cache::recall(const std::string& digest) const {
  const std::string kept = folder_.empty() ? "" : read_what_there_is(path_of(digest) + ".text");
  const std::string text = kept.substr(std::min(kept.size(), digest.size()));
  return kept.starts_with(key_of(text, digest)) ? text : "";
}

void Cache::keep(const std::string& digest, const std::string& text) const {
  if (folder_.empty()) return;
  const system::Descriptor file(open((path_of(digest) + ".text").c_str(),
                                     O_WRONLY | O_TRUNC | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
  if (file) system::write_all(file.number(), key_of(text, digest) + text);
}

std::string default_cache_folder() {
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches) {
    return std::string(caches) + "/seriatim/proofs";
  }
  if (const char* home = std::getenv("HOME"); home && *home)
    return std::string(home) + "/.cache/seriatim/proofs";
  return {};
}

}  // namespace seriatim::smt
