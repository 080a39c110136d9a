#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "explore/graph.hpp"

namespace seriatim::exploration {

// The current path, and a stack of the paths still to explore, each held as an edit of the current
// one. Every such path stands for a subtree that needs nothing else, so it can be given away.
class Frontier {
 public:
  Path& path() { return path_; }
  const Path& path() const { return path_; }

  // Starts an alternative that keeps the first steps of the current path; `append` gives the rest.
  void open(std::size_t keep) { push(keep, std::max(keep, needed()), false); }
  void append(const Step& step) { steps_.push_back(step); }
  void add(const Path& whole);

  std::size_t depth() const { return entries_.size(); }
  void drop_from(std::size_t depth);

  // Makes the newest alternative the current path. `unchanged` falls to the number of leading steps
  // that are as they were. Returns false if there is none.
  bool advance(std::size_t& unchanged);

  // Removes all the alternatives and returns them whole, oldest first.
  std::vector<Path> take_all();

 private:
  struct Entry {
    std::uint32_t keep;
    std::uint32_t needed;  // How much of the current path this entry and the older ones rely on.
    std::uint32_t first;   // In `steps_`.
    bool restores;         // Not an alternative: it puts back the steps that older entries rely on.
  };

  std::size_t needed() const { return entries_.empty() ? 0 : entries_.back().needed; }
  void push(std::size_t keep, std::size_t needed, bool restores) {
    entries_.push_back({static_cast<std::uint32_t>(keep), static_cast<std::uint32_t>(needed),
                        static_cast<std::uint32_t>(steps_.size()), restores});
  }

  Path path_;
  std::vector<Entry> entries_;
  std::vector<Step> steps_;
  std::vector<Step> displaced_;
};

}  // namespace seriatim::exploration
