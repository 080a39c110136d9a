#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "seriatim/value.hpp"

// What the engine does with a user's types when the model says nothing about them.
namespace seriatim::detail {

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept OptionalLike = requires(const T& maybe) {
  maybe.has_value();
  *maybe;
};

inline std::size_t mix(std::size_t seed, std::size_t hash) {
  // The offset keeps small numbers from cancelling to zero, which stands for "no hash".
  const std::uint64_t product = ((seed + 0x632be59bd9b4e019) ^ hash) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

// Zero for a type that offers no way in.
template <class T>
std::size_t default_hash(const T& value) {
  std::size_t hash = 1;
  if constexpr (requires { std::hash<T>{}(value); }) {
    return mix(hash, std::hash<T>{}(value));
  } else if constexpr (std::ranges::range<T>) {
    // Equal unordered containers may list their members differently.
    constexpr bool unordered = requires { typename T::hasher; };
    for (const std::ranges::range_value_t<T>& item : value) {
      const std::size_t part = default_hash(item);
      if (part == 0) return 0;
      hash = unordered ? hash + part : mix(hash, part);
    }
    return hash;
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... parts) { ((hash = mix(hash, default_hash(parts))), ...); },
               value);
    return hash;
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&value), sizeof value});
  } else {
    return 0;
  }
}

// Empty for a type that cannot be printed.
template <class T>
std::string default_description(const T& value) {
  constexpr std::size_t longest = 200;
  std::string text;
  const auto add = [&](const auto& part) {
    text += (text.empty() ? "" : ", ") + default_description(part);
  };
  if constexpr (std::same_as<T, Value>) {
    return value.to_json();
  } else if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
    return Value(value).to_json();
  } else if constexpr (std::is_enum_v<T> && !requires(std::ostream& out) { out << value; }) {
    return std::to_string(static_cast<long long>(value));
  } else if constexpr (requires(std::ostream& out) { out << value; }) {
    std::ostringstream out;
    out << value;
    return out.str();
  } else if constexpr (OptionalLike<T>) {
    return value.has_value() ? default_description(*value) : "null";
  } else if constexpr (std::ranges::range<T>) {
    for (const std::ranges::range_value_t<T>& item : value) {
      if (text.size() > longest) return '[' + text + ", …]";
      add(item);
    }
    return '[' + text + ']';
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... parts) { (add(parts), ...); }, value);
    return '(' + text + ')';
  } else {
    return text;
  }
}

// Gives equal things equal numbers, counting from zero. The caller keeps the things.
class Numbering {
 public:
  Numbering() = default;
  explicit Numbering(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 2)) {}

  // `is_it(n)` says whether the thing is the one numbered n. A new thing gets the number size().
  template <class Predicate>
  std::uint32_t number(std::size_t hash, Predicate is_it) {
    if (2 * std::size_t{size_} >= slots_.size()) grow();
    const auto tag = static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
    for (std::size_t at = home(tag);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.number == vacant) {
        slot = {tag, size_};
        return size_++;
      }
      if (slot.tag == tag && is_it(slot.number)) return slot.number;
    }
  }

  template <class Predicate>
  std::optional<std::uint32_t> find(std::size_t hash, Predicate is_it) const {
    if (size_ == 0) return std::nullopt;
    const auto tag = static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
    for (std::size_t at = home(tag); slots_[at].number != vacant;
         at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].tag == tag && is_it(slots_[at].number)) return slots_[at].number;
    }
    return std::nullopt;
  }

  std::uint32_t size() const { return size_; }

 private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t number = vacant;
  };

  std::size_t home(std::uint32_t tag) const { return tag * slots_.size() >> 32; }
  void grow();

  std::vector<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace seriatim::detail
