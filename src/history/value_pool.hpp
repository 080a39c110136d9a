#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "seriatim/detail/defaults.hpp"
#include "seriatim/value.hpp"

namespace seriatim::history {

// Makes a reader's texts and arrays. A history says the same few over and over (a long key, a
// swap's arguments), so one that was made lately is shared rather than stored again.
class ValuePool {
 public:
  Value text(std::string_view text) {
    constexpr std::size_t longest_shared = 64;
    if (text.size() < sizeof(std::size_t) || text.size() > longest_shared) return text;
    std::size_t head = 0;
    std::size_t tail = 0;
    std::memcpy(&head, text.data(), sizeof head);
    std::memcpy(&tail, text.data() + text.size() - sizeof tail, sizeof tail);
    Value& recent = slot(detail::mix(detail::mix(0, head), tail));
    if (recent.text() != text) recent = text;
    return recent;
  }

  // Arrays are built on one stack: note its height, push the items, and then close the array.
  std::size_t height() const { return items_.size(); }
  void push(Value item) { items_.push_back(std::move(item)); }
  Value close_array(std::size_t height) {
    const std::span<Value> items = std::span(items_).subspan(height);
    std::size_t hash = 0;
    for (const Value& item : items) hash = detail::mix(hash, item.hash());
    Value& recent = slot(hash);
    if (!recent.is_array() || !std::ranges::equal(recent.items(), items)) {
      recent = Value::array_from(items);
    }
    items_.resize(height);
    return recent;
  }

 private:
  Value& slot(std::size_t hash) { return recent_[hash % recent_.size()]; }

  std::array<Value, 1024> recent_;
  std::vector<Value> items_;
};

}  // namespace seriatim::history
