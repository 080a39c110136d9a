#include "explore/frontier.hpp"

namespace seriatim::exploration {

void Frontier::add(const Path& whole) {
  open(0);
  steps_.insert(steps_.end(), whole.begin(), whole.end());
}

void Frontier::drop_from(std::size_t depth) {
  if (depth >= entries_.size()) return;
  steps_.resize(entries_[depth].first);
  entries_.resize(depth);
}

bool Frontier::advance(std::size_t& unchanged) {
  while (!entries_.empty()) {
    const Entry entry = entries_.back();
    entries_.pop_back();
    const bool displaces = !entry.restores && needed() > entry.keep;
    if (displaces) displaced_.assign(path_.begin() + entry.keep, path_.begin() + needed());

    unchanged = std::min<std::size_t>(unchanged, entry.keep);
    path_.erase(path_.begin() + entry.keep, path_.end());
    for (std::size_t i = entry.first; i < steps_.size(); ++i) path_.push_back(steps_[i]);
    steps_.erase(steps_.begin() + entry.first, steps_.end());

    if (displaces) {
      push(entry.keep, entry.keep, true);
      steps_.insert(steps_.end(), displaced_.begin(), displaced_.end());
    }
    if (!entry.restores) return true;
  }
  return false;
}

std::vector<Path> Frontier::take_all() {
  const Path current = path_;
  std::vector<Path> paths;
  for (std::size_t unchanged = 0; advance(unchanged);) paths.push_back(path_);
  std::ranges::reverse(paths);
  path_ = current;
  return paths;
}

}  // namespace seriatim::exploration
