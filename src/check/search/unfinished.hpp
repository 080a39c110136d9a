#pragma once

#include <vector>

#include "check/search/machine.hpp"

namespace seriatim::checking {

// The operations that never returned, and which of them the search has used. Those of one kind are
// used in the order of their calls, so a count for each kind says it all.
class Unfinished {
 public:
  // A set of kinds. Past 64, kinds share bits, which only makes the set larger.
  using Kinds = Word;
  // Names the uses made up to some moment, in constant space.
  using Uses = Index;

  struct Kind {
    Index first;  // Its members are those from here to the next kind's first.
    Index count;
    Index used = 0;
  };

  static Kinds bit_of(Index kind) { return Word{1} << kind % 64; }

  Unfinished() = default;
  // `ops` is in call order, and the kinds come out in the order of their first calls.
  Unfinished(std::span<const Index> ops, std::span<const Traits> traits);

  std::span<const Kind> kinds() const { return kinds_; }
  Index member(const Kind& kind, Index ordinal) const {
    return ordinal < kind.count ? members_[kind.first + ordinal] : none;
  }

  void use(Index kind);
  Index depth() const { return static_cast<Index>(path_.size()); }
  void undo_to(Index depth) {
    for (; path_.size() > depth; path_.pop_back()) --kinds_[nodes_[path_.back()].kind].used;
  }

  Uses uses() const { return path_.empty() ? none : path_.back(); }
  // Whether, of these kinds, at least as many are used now as were then. Adds the uses that it
  // compared to `work`.
  bool has_used(Uses then, Kinds kinds, std::size_t& work) const {
    if (kinds == 0) return true;
    for (Index at = then; at != none; at = nodes_[at].previous, ++work) {
      const Node& node = nodes_[at];
      if (node.depth < path_.size() && path_[node.depth] == at) return true;
      if ((bit_of(node.kind) & kinds) && kinds_[node.kind].used <= node.ordinal) return false;
    }
    return true;
  }

 private:
  struct Node {
    Index kind;
    Index ordinal;
    Index depth;
    Index previous;
  };

  std::vector<Kind> kinds_;
  std::vector<Index> members_;
  std::vector<Node> nodes_;  // Every use ever made, as a tree.
  std::vector<Index> path_;  // The present branch of that tree.
};

}  // namespace seriatim::checking
