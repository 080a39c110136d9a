#pragma once

#include <deque>
#include <unordered_map>

#include "smt/term.hpp"

namespace seriatim::civl {

// What is known at a point, as a list that leads back to the start of its path. Null is the empty
// list. Paths share their beginnings, so a query about many points states each fact once.
struct Facts {
  const Facts* earlier = nullptr;
  smt::Term latest = nullptr;  // One conjunct, or a hint for a pool.
  int length = 1;
  bool is_lemma = false;  // It follows from the earlier ones, so a query may leave it out.
};

// Owns lists of facts. Equal lists are one pointer.
class Paths {
 public:
  explicit Paths(smt::Terms& terms) : terms_(terms) {}

  const Facts* add(const Facts* facts, smt::Term formula);
  const Facts* add_lemma(const Facts* facts, smt::Term conjunct);
  const Facts* add(const Facts* facts, const smt::TermList& formulas);
  // The conjunction of those that follow `start`, without the lemmas.
  smt::Term since(const Facts* start, const Facts* facts);
  // What is known when either list holds.
  const Facts* either(const Facts* a, const Facts* b);

 private:
  using Key = std::pair<const Facts*, smt::Term>;
  struct Hash {
    std::size_t operator()(const Key& key) const {
      return std::hash<const Facts*>()(key.first) * 31 + key.second->id;
    }
  };

  smt::Terms& terms_;
  std::unordered_map<Key, Facts, Hash> lists_;
  std::deque<Facts> lemmas_;
};

const Facts* shared_start(const Facts* a, const Facts* b);
smt::TermList hints_since(const Facts* start, const Facts* facts);

// Whether one of the latest facts settles the goal at a glance. False proves nothing.
bool plainly_follows(const Facts* facts, smt::Term goal);

}  // namespace seriatim::civl
