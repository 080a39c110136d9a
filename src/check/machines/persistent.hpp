#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "check/task.hpp"
#include "seriatim/detail/defaults.hpp"

// Immutable structures that share their parts, and in which equal contents have equal names. A
// large state then costs only what changed, and is compared as a number.
namespace seriatim::checking {

// Names pairs of numbers. The pair of zeros is named zero, and serves as the empty list or map.
class Pairs {
 public:
  Pairs() { name(0, 0); }

  Index name(Index first, Index second) {
    const std::pair pair(first, second);
    const Index number = numbering_.number(detail::mix(1, std::uint64_t{first} << 32 | second),
                                           [&](Index known) { return pairs_[known] == pair; });
    if (number == pairs_.size()) pairs_.push_back(pair);
    return number;
  }
  std::pair<Index, Index> operator[](Index name) const { return pairs_[name]; }

 private:
  detail::Numbering numbering_;
  std::vector<std::pair<Index, Index>> pairs_;
};

// Maps from keys below a bound to numbers, as binary trees. An absent key maps to zero.
class Maps {
 public:
  explicit Maps(Index bound) : height_(static_cast<Index>(std::bit_width(bound))) {}

  Index get(Index map, Index key) const {
    for (Index level = height_; level-- > 0;) {
      map = key >> level & 1 ? nodes_[map].second : nodes_[map].first;
    }
    return map;
  }

  Index with(Index map, Index key, Index value) { return with(map, key, value, height_); }

  // The smallest key that is present. The map must not be empty.
  Index first_key(Index map) const {
    Index key = 0;
    for (Index level = height_; level-- > 0;) {
      const auto [low, high] = nodes_[map];
      key |= Index{low == 0} << level;
      map = low == 0 ? high : low;
    }
    return key;
  }

  // Maps each of these sorted keys to one.
  Index of_keys(std::span<const Index> keys) { return of_keys(keys, height_); }

 private:
  Index with(Index map, Index key, Index value, Index level) {
    if (level-- == 0) return value;
    auto [low, high] = nodes_[map];
    Index& side = key >> level & 1 ? high : low;
    side = with(side, key, value, level);
    return nodes_.name(low, high);
  }

  Index of_keys(std::span<const Index> keys, Index level) {
    if (keys.empty()) return 0;
    if (level-- == 0) return 1;
    const auto middle =
        std::ranges::partition_point(keys, [&](Index key) { return !(key >> level & 1); });
    const Index low = of_keys({keys.begin(), middle}, level);
    return nodes_.name(low, of_keys({middle, keys.end()}, level));
  }

  Index height_;
  Pairs nodes_;
};

}  // namespace seriatim::checking
