#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace seriatim {

// An immutable JSON value in eight bytes. Copies share their contents and may cross threads.
// Integers of 64 bits stay exact, 1.0 equals 1, and the order of an object's members is immaterial.
class Value {
 public:
  enum class Kind : std::uint8_t { null, boolean, integer, real, string, array, object };

  Value() = default;
  Value(std::nullptr_t) {}
  Value(std::nullopt_t) {}
  Value(std::same_as<bool> auto truth) : bits_(truth ? true_bits : false_bits) {}
  Value(std::signed_integral auto number) : bits_(encode(static_cast<std::int64_t>(number))) {}
  template <std::unsigned_integral Number>
    requires(!std::same_as<Number, bool>)
  Value(Number number) : bits_(encode(static_cast<std::uint64_t>(number))) {}
  Value(double number);
  Value(std::string_view text)
      : bits_(text.size() <= longest_short_text ? pack(text) : box(text)) {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(std::string_view(text)) {}
  template <std::convertible_to<Value> T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  static Value array(std::vector<Value> items);
  template <std::size_t count>
  static Value array(Value (&&items)[count]) {
    return box(Kind::array, items);
  }
  // Takes the items, and leaves nulls in their place.
  static Value array_from(std::span<Value> items) { return box(Kind::array, items); }
  static Value object(std::vector<std::pair<Value, Value>> members);
  // Throws std::invalid_argument unless the text is one JSON value.
  static Value parse(std::string_view json);

  Value(const Value& other) : bits_(other.bits_) {
    if (boxed()) retain();
  }
  Value(Value&& other) noexcept : bits_(std::exchange(other.bits_, 0)) {}
  Value& operator=(Value other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Value() {
    if (boxed()) release();
  }

  Kind kind() const {
    if (bits_ & 1) return Kind::integer;
    if (bits_ & false_bits) return Kind::boolean;
    if (bits_ & short_text_tag) return Kind::string;
    return is_null() ? Kind::null : contents().kind;
  }
  bool is_null() const { return bits_ == 0; }
  bool is_array() const { return boxed() && contents().kind == Kind::array; }
  bool is_string() const { return kind() == Kind::string; }

  // Each is absent, or empty, for a value of another kind.
  std::optional<bool> boolean() const {
    if (bits_ != true_bits && bits_ != false_bits) return std::nullopt;
    return bits_ == true_bits;
  }
  std::optional<std::int64_t> integer() const {
    if (bits_ & 1) return static_cast<std::int64_t>(bits_) >> 1;
    if (!boxed() || !is_boxed_int64()) return std::nullopt;
    return static_cast<std::int64_t>(number());
  }
  std::optional<double> real() const;  // Of any number.
  // Short text lives inside the value, so the view lasts only as long as this very object.
  std::string_view text() const {
    if ((bits_ & 0b111) == short_text_tag) {
      return {reinterpret_cast<const char*>(&bits_) + 1, (bits_ >> 3) & 0b111};
    }
    if (!boxed() || contents().kind != Kind::string) return {};
    return {contents().bytes(), contents().size};
  }
  // An array's items; for an object, its keys and values in turn, in the order of the keys.
  std::span<const Value> items() const {
    if (!boxed() || contents().kind < Kind::array) return {};
    return {contents().values(), contents().size};
  }

  // How many arrays and objects lie one inside another.
  std::size_t depth() const;

  std::string to_json() const;
  std::size_t hash() const { return boxed() ? contents().hash : bits_; }

  [[gnu::always_inline]] friend bool operator==(const Value& a, const Value& b) {
    return a.bits_ == b.bits_ || (a.boxed() && b.boxed() && a.same_contents(b));
  }
  // Numbers by size, text by its bytes, arrays item by item; unlike kinds in the order of Kind.
  std::strong_ordering operator<=>(const Value& other) const;

 private:
  // The payload follows it in memory: a number, `size` bytes of text, or `size` values.
  struct Box {
    std::uint32_t owners;  // Changed atomically.
    Kind kind;
    std::uint16_t depth;  // It stops rising at its limit.
    std::size_t size;
    std::size_t hash;

    static Box* make(Kind kind, std::size_t size, std::size_t bytes, std::size_t hash);
    char* bytes() { return reinterpret_cast<char*>(this + 1); }
    Value* values() { return reinterpret_cast<Value*>(this + 1); }
    std::uint64_t bits() { return reinterpret_cast<std::uintptr_t>(this); }
  };

  // The low bits say what the rest are: 1 an integer, 010 a boolean, 100 up to seven bytes of text,
  // 000 the address of a Box (or null). Every value has exactly one form.
  static constexpr std::uint64_t false_bits = 0b0010;
  static constexpr std::uint64_t true_bits = 0b1010;
  static constexpr std::uint64_t short_text_tag = 0b100;
  static constexpr std::size_t longest_short_text = 7;
  static constexpr std::int64_t small_bound = std::int64_t{1} << 62;

  static std::uint64_t encode(std::int64_t number) {
    if (number < -small_bound || number >= small_bound) return box(Kind::integer, number);
    return static_cast<std::uint64_t>(number) << 1 | 1;
  }
  static std::uint64_t encode(std::uint64_t number);
  // Loads that overlap stand in for a loop, whose length the processor could not predict.
  static std::uint64_t pack(std::string_view text) {
    const auto part = [&](std::size_t at, std::size_t count) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, count);
      return bytes << 8 * (at + 1);
    };
    const std::size_t size = text.size();
    const std::uint64_t tag = short_text_tag | size << 3;
    if (size >= 4) return tag | part(0, 4) | part(size - 4, 4);
    return size == 0 ? tag : tag | part(0, 1) | part(size / 2, 1) | part(size - 1, 1);
  }
  static std::uint64_t box(std::string_view text);
  static std::uint64_t box(Kind kind, long double number);
  static Value box(Kind kind, std::span<Value> items);

  bool boxed() const { return (bits_ & 0b111) == 0 && bits_ != 0; }
  Box& contents() const { return *reinterpret_cast<Box*>(bits_); }
  long double number() const;
  bool is_boxed_int64() const;
  bool same_contents(const Value& other) const;
  void append_json(std::string& out) const;
  void retain() const;
  void release();

  std::uint64_t bits_ = 0;
};

}  // namespace seriatim

template <>
struct std::hash<seriatim::Value> {
  std::size_t operator()(const seriatim::Value& value) const { return value.hash(); }
};
