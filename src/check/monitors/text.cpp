// A get's result spells out the put and the appends that made it. Where it can be spelt in only one
// way, those operations are pinned in a line, and the lineage monitor does the rest.
#include "check/text.hpp"

#include <algorithm>
#include <array>

#include "check/monitors/lineage.hpp"
#include "seriatim/detail/defaults.hpp"

namespace seriatim::checking {
namespace {

// Most pieces are a few bytes, which a Value packs into a number with no loop.
std::size_t hash_of(std::string_view text) {
  return text.size() < sizeof(Value) ? Value(text).hash() : std::hash<std::string_view>{}(text);
}

// The texts that puts, or appends, write.
class Pieces {
 public:
  struct Piece {
    std::string_view text;
    Index op;
    Index count;
  };

  explicit Pieces(std::size_t expected) : numbering_(expected) { pieces_.reserve(expected); }

  void add(std::string_view text, Index op) {
    const Index number =
        numbering_.number(hash_of(text), [&](Index known) { return pieces_[known].text == text; });
    if (number < pieces_.size()) {
      ++pieces_[number].count;
      return;
    }
    pieces_.push_back({text, op, 1});
    const auto place = std::ranges::lower_bound(lengths_, text.size());
    if (place == lengths_.end() || *place != text.size()) lengths_.insert(place, text.size());
  }

  const Piece* find(std::string_view text) const {
    const auto number =
        numbering_.find(hash_of(text), [&](Index known) { return pieces_[known].text == text; });
    return number ? &pieces_[*number] : nullptr;
  }

  std::span<const std::size_t> lengths() const { return lengths_; }

 private:
  detail::Numbering numbering_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> lengths_;  // Sorted.
};

// Counts the ways to spell each prefix of a reading. Readings come sorted, so each shares most of
// the work with the one before.
class Speller {
 public:
  Speller(const Text& text, const Task& task)
      : text_(text),
        puts_(std::ranges::count(text.accesses, Text::Action::put, &Text::Access::action) + 1),
        appends_(std::ranges::count(text.accesses, Text::Action::append, &Text::Access::action)),
        descents_(task.size()),
        pinned_by_(task.size(), none) {
    puts_.add(text.start, Descent::start);
    note_ending(text.start);
    for (Index op = 0; op < task.size(); ++op) {
      const Text::Access& access = text.accesses[op];
      if (access.action == Text::Action::put) puts_.add(access.text, op);
      if (access.action == Text::Action::append) appends_.add(access.text, op);
      descents_[op].writes = access.action >= Text::Action::put;
      if (descents_[op].writes) note_ending(access.text);
    }
  }

  Decision decide(const Task& task) {
    std::vector<Index> reading_of(task.size(), none);
    for (Index op = 0; op < task.size(); ++op) {
      if (task.required[op]) reading_of[op] = text_.accesses[op].reading;
    }
    bool exact = true;
    std::vector<Index> core;  // Of the violations that need no times, the one that ends first.
    for (const Index get : sorted_by_key(reading_of, static_cast<Index>(text_.readings.size()))) {
      spell(text_.accesses[get].text);
      const Prefix& whole = prefixes_.back();
      exact &= whole.ways == 1;
      const Index rival = whole.ways == 0 ? get : whole.ways == 1 ? pin(get) : none;
      if (rival != none && (core.empty() || std::max(get, rival) < std::ranges::max(core))) {
        core = {rival, get};
      }
    }
    if (!core.empty()) return violated_by(core);
    Decision decision = check_lineage(task, descents_);
    if (decision.verdict == Verdict::violated) return decision;
    // An empty append that must be placed is rare enough to leave to the search.
    for (Index op = 0; op < task.size(); ++op) {
      exact &= !task.required[op] || text_.accesses[op].action != Text::Action::nothing;
    }
    return exact ? decision : Decision{};
  }

 private:
  struct Prefix {
    Index ways = 0;   // Two stands for more.
    Index op = none;  // The last operation of the only way.
    bool pinned = false;
  };

  void note_ending(std::string_view piece) {
    if (!piece.empty()) ends_a_piece_[static_cast<unsigned char>(piece.back())] = true;
  }

  void spell(std::string_view reading) {
    const auto common =
        static_cast<std::size_t>(std::ranges::mismatch(reading, previous_).in1 - reading.begin());
    prefixes_.resize(std::min(prefixes_.size(), common + 1));
    previous_ = reading;
    std::size_t end = prefixes_.size();
    for (prefixes_.resize(reading.size() + 1); end <= reading.size(); ++end) {
      if (end > 0 && !ends_a_piece_[static_cast<unsigned char>(reading[end - 1])]) continue;
      Prefix& prefix = prefixes_[end];
      const auto count = [&](const Pieces::Piece* piece, Index ways_before) {
        if (piece)
          prefix = {std::min<Index>(2, prefix.ways + piece->count * ways_before), piece->op};
      };
      if (std::ranges::binary_search(puts_.lengths(), end))
        count(puts_.find(reading.substr(0, end)), 1);
      for (const std::size_t length : appends_.lengths()) {
        if (length > end) break;
        const Index ways_before = prefixes_[end - length].ways;
        if (ways_before > 0)
          count(appends_.find(reading.substr(end - length, length)), ways_before);
      }
    }
  }

  // Returns a get that has put one of the same appends elsewhere, if there is one.
  Index pin(Index get) {
    descents_[get].source = prefixes_.back().op;
    for (std::size_t end = prefixes_.size() - 1; !std::exchange(prefixes_[end].pinned, true);) {
      const Index op = prefixes_[end].op;
      if (op == Descent::start || text_.accesses[op].action == Text::Action::put) break;
      end -= text_.accesses[op].text.size();
      if (pinned_by_[op] != none && descents_[op].source != prefixes_[end].op)
        return pinned_by_[op];
      pinned_by_[op] = get;
      descents_[op].source = prefixes_[end].op;
    }
    return none;
  }

  const Text& text_;
  Pieces puts_;
  Pieces appends_;
  std::array<bool, 256> ends_a_piece_{};  // By byte.
  std::vector<Descent> descents_;
  std::vector<Index> pinned_by_;
  std::string_view previous_;
  std::vector<Prefix> prefixes_;  // Of `previous_`, by length.
};

}  // namespace

Decision monitor_text(const Text& text, const Task& task) {
  return Speller(text, task).decide(task);
}

}  // namespace seriatim::checking
