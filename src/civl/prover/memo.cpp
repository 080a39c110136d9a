#include "civl/prover/memo.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>

namespace seriatim::civl {

Memo::Memo(const Sources& sources, std::string_view options) {
  // Another build of the prover may ask other things of the same text.
  struct stat build = {};
  stat("/proc/self/exe", &build);
  std::string text = fmt::format("{} {} {} {}", build.st_size, build.st_mtim.tv_sec,
                                 build.st_mtim.tv_nsec, options);
  for (std::uint32_t source = 0; source < sources.size(); ++source) {
    for (const Token& token : tokenize(sources, source)) {
      tokens_.push_back(token.span);
      text.append({'\n', static_cast<char>(token.kind)}).append(token.text);
    }
  }
  digest_ = smt::digest(text);
}

std::optional<Memo::Entry> Memo::recall(smt::Cache& cache) const {
  std::istringstream kept(cache.recall(digest_));
  Entry entry;
  if (!(kept >> entry.obligations)) return std::nullopt;
  for (std::size_t first = 0, last = 0; kept >> first >> last;)
    entry.assumed_to_end.push_back(tokens_.at(first).through(tokens_.at(last)));
  return entry;
}

void Memo::keep(const Entry& entry, smt::Cache& cache) const {
  const auto rank_at = [&](std::uint32_t source, std::uint32_t offset) {
    return std::ranges::lower_bound(tokens_, Span{source, offset, 0}) - tokens_.begin();
  };
  std::string text = std::to_string(entry.obligations);
  for (Span place : entry.assumed_to_end)
    text += fmt::format(" {} {}", rank_at(place.source, place.begin),
                        rank_at(place.source, place.end) - 1);
  cache.keep(digest_, text);
}

}  // namespace seriatim::civl
