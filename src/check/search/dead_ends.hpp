#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "check/search/machine.hpp"
#include "check/search/unfinished.hpp"
#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {

// A point of the search. Its size depends on the concurrency, not on the length of the history.
struct Configuration {
  Index due = 0;  // How many returns lie behind.
  State state = 0;
  // By slot: the operations that must still be taken, then those that still may change the state.
  std::span<const Word> owed_then_usable;
};

// The configurations from which the search has failed. One rules out any other that has the same
// frontier and state, owes at least as much, and has no more to use.
class DeadEnds {
 public:
  explicit DeadEnds(std::size_t words = 0) : words_(words) {}

  // `hash` covers whatever two comparable configurations must have in common. `scarce` are the
  // kinds of unfinished operation that ran out during the failure: only their uses matter.
  void add(std::size_t hash, const Configuration& at, Unfinished::Uses uses,
           Unfinished::Kinds scarce);

  // If the configuration is ruled out, the scarce kinds of the failure that does so. Adds the
  // number of comparisons to `work`.
  std::optional<Unfinished::Kinds> find(std::size_t hash, const Configuration& at,
                                        const Unfinished& unfinished, std::size_t& work);

 private:
  static constexpr Index records_per_block = 256;
  // A record is these words, and then the masks.
  enum Field : std::size_t { next_word, due_and_uses_word, state_word, scarce_word, header_words };

  Word* record(Index number) const {
    return blocks_[number / records_per_block].get() +
           number % records_per_block * (header_words + 2 * words_);
  }

  std::size_t words_;
  detail::Numbering buckets_;
  std::vector<Index> heads_;
  std::vector<std::unique_ptr<Word[]>> blocks_;
  Index size_ = 0;
};

}  // namespace seriatim::checking
