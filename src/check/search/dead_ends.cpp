#include "check/search/dead_ends.hpp"

#include <algorithm>

#include "check/meter.hpp"

namespace seriatim::checking {
namespace {

// Buckets may be shared by chance, since each record is compared in full.
constexpr auto any_bucket = [](Index) { return true; };

}  // namespace

void DeadEnds::add(std::size_t hash, const Configuration& at, Unfinished::Uses uses,
                   Unfinished::Kinds scarce) {
  if (size_ == none / 2) throw Stopped{"the search met two billion dead ends", true};
  if (size_ % records_per_block == 0) {
    blocks_.push_back(
        std::make_unique_for_overwrite<Word[]>(records_per_block * (header_words + 2 * words_)));
  }
  const Index bucket = buckets_.number(hash, any_bucket);
  if (bucket == heads_.size()) heads_.push_back(none);
  Word* fields = record(size_);
  fields[next_word] = std::exchange(heads_[bucket], size_);
  fields[due_and_uses_word] = Word{at.due} << 32 | uses;
  fields[state_word] = at.state;
  fields[scarce_word] = scarce;
  std::ranges::copy(at.owed_then_usable, fields + header_words);
  ++size_;
}

std::optional<Unfinished::Kinds> DeadEnds::find(std::size_t hash, const Configuration& at,
                                                const Unfinished& unfinished, std::size_t& work) {
  const std::optional<Index> bucket = buckets_.find(hash, any_bucket);
  if (!bucket) return std::nullopt;
  const Word* mine = at.owed_then_usable.data();
  Word* previous = nullptr;
  for (Index number = heads_[*bucket]; number != none; ++work) {
    Word* fields = record(number);
    const Word* theirs = fields + header_words;
    Word better = 0;
    for (std::size_t i = 0; i < words_; ++i) {
      better |= (theirs[i] & ~mine[i]) | (mine[words_ + i] & ~theirs[words_ + i]);
    }
    if (better == 0 && fields[state_word] == at.state &&
        fields[due_and_uses_word] >> 32 == at.due &&
        unfinished.has_used(static_cast<Index>(fields[due_and_uses_word]), fields[scarce_word],
                            work)) {
      // A record that rules out one configuration tends to rule out its neighbours.
      if (previous) {
        previous[next_word] = std::exchange(fields[next_word], heads_[*bucket]);
        heads_[*bucket] = number;
      }
      return fields[scarce_word];
    }
    previous = fields;
    number = static_cast<Index>(fields[next_word]);
  }
  return std::nullopt;
}

}  // namespace seriatim::checking
