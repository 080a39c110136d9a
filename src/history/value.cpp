#include "seriatim/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <new>

#include "seriatim/detail/defaults.hpp"

namespace seriatim {

static_assert(std::endian::native == std::endian::little, "short text follows its tag byte");
static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold any 64-bit integer");

Value::Box* Value::Box::make(Kind kind, std::size_t size, std::size_t bytes, std::size_t hash) {
  return new (operator new(sizeof(Box) + bytes)) Box{1, kind, 0, size, hash};
}

namespace {

void append_quoted(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      out += {'\\', c};
    } else if (c == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(c) < 0x20) {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

}  // namespace

Value::Value(double number) {
  const bool whole = std::trunc(number) == number;
  if (whole && number >= -0x1p63 && number < 0x1p63) {
    bits_ = encode(static_cast<std::int64_t>(number));
  } else if (whole && number > 0 && number < 0x1p64) {
    bits_ = encode(static_cast<std::uint64_t>(number));
  } else if (std::isfinite(number)) {
    bits_ = box(Kind::real, number);
  } else {
    *this = Value(fmt::format("{}", number));  // JSON has no such number.
  }
}

std::uint64_t Value::box(std::string_view text) {
  Box* box = Box::make(Kind::string, text.size(), text.size(), std::hash<std::string_view>{}(text));
  text.copy(box->bytes(), text.size());
  return box->bits();
}

std::uint64_t Value::encode(std::uint64_t number) {
  if (number >= static_cast<std::uint64_t>(small_bound)) return box(Kind::integer, number);
  return number << 1 | 1;
}

std::uint64_t Value::box(Kind kind, long double number) {
  const std::size_t hash = kind == Kind::integer
                               ? static_cast<std::size_t>(std::abs(number))
                               : std::bit_cast<std::size_t>(static_cast<double>(number));
  Box* box = Box::make(kind, 0, sizeof number, hash);
  std::memcpy(box->bytes(), &number, sizeof number);
  return box->bits();
}

Value Value::box(Kind kind, std::span<Value> items) {
  auto hash = static_cast<std::size_t>(kind);
  std::size_t depth = 0;
  for (const Value& item : items) {
    hash = detail::mix(hash, item.hash());
    depth = std::max(depth, item.depth());
  }
  Box* box = Box::make(kind, items.size(), items.size_bytes(), hash);
  box->depth = static_cast<std::uint16_t>(std::min<std::size_t>(depth + 1, UINT16_MAX));
  std::uninitialized_move(items.begin(), items.end(), box->values());
  Value value;
  value.bits_ = box->bits();
  return value;
}

Value Value::array(std::vector<Value> items) { return box(Kind::array, items); }

Value Value::object(std::vector<std::pair<Value, Value>> members) {
  std::ranges::sort(members);
  std::vector<Value> items;
  for (auto& [key, value] : members) {
    items.push_back(std::move(key));
    items.push_back(std::move(value));
  }
  return box(Kind::object, items);
}

void Value::retain() const {
  std::atomic_ref(contents().owners).fetch_add(1, std::memory_order_relaxed);
}

void Value::release() {
  Box& box = contents();
  if (std::atomic_ref(box.owners).fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (box.kind >= Kind::array) std::destroy_n(box.values(), box.size);
  operator delete(&box);
}

long double Value::number() const {
  if (!boxed()) return static_cast<long double>(*integer());
  long double number = 0;
  std::memcpy(&number, contents().bytes(), sizeof number);
  return number;
}

bool Value::is_boxed_int64() const { return kind() == Kind::integer && number() < 0x1p63L; }

std::optional<double> Value::real() const {
  if (kind() != Kind::integer && kind() != Kind::real) return std::nullopt;
  return static_cast<double>(number());
}

std::size_t Value::depth() const { return boxed() ? contents().depth : 0; }

bool Value::same_contents(const Value& other) const {
  if (contents().hash != other.contents().hash) return false;
  return is_string() ? other.is_string() && text() == other.text() : std::is_eq(*this <=> other);
}

std::strong_ordering Value::operator<=>(const Value& other) const {
  if (bits_ == other.bits_) return std::strong_ordering::equal;
  if (bits_ & other.bits_ & 1) return *integer() <=> *other.integer();
  const auto rank = [](Kind kind) { return kind == Kind::real ? Kind::integer : kind; };
  const Kind common = rank(kind());
  if (common != rank(other.kind())) return common <=> rank(other.kind());
  if (common == Kind::string) return text() <=> other.text();
  if (common == Kind::integer) return (number() > other.number()) <=> (number() < other.number());
  if (common < Kind::array) return bits_ <=> other.bits_;
  const std::span<const Value> mine = items();
  const std::span<const Value> theirs = other.items();
  return std::lexicographical_compare_three_way(mine.begin(), mine.end(), theirs.begin(),
                                                theirs.end());
}

std::string Value::to_json() const {
  std::string out;
  append_json(out);
  return out;
}

void Value::append_json(std::string& out) const {
  switch (kind()) {
    case Kind::null:
      out += "null";
      return;
    case Kind::boolean:
      out += *boolean() ? "true" : "false";
      return;
    case Kind::integer:
      out += integer() ? fmt::format_int(*integer()).c_str()
                       : fmt::format_int(static_cast<std::uint64_t>(number())).c_str();
      return;
    case Kind::real:
      out += fmt::format("{}", static_cast<double>(number()));
      return;
    case Kind::string:
      append_quoted(text(), out);
      return;
    case Kind::array:
    case Kind::object:
      break;
  }
  const bool array = is_array();
  out += array ? '[' : '{';
  for (std::size_t i = 0; const Value& item : items()) {
    const bool is_key = !array && i % 2 == 0;
    if (i++ > 0) out += array || is_key ? ',' : ':';
    if (is_key && !item.is_string()) {
      append_quoted(item.to_json(), out);  // EDN allows any key.
    } else {
      item.append_json(out);
    }
  }
  out += array ? ']' : '}';
}

void detail::Numbering::grow() {
  const std::size_t capacity = std::max<std::size_t>(32, 2 * slots_.size());
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(capacity))) {
    if (slot.number == vacant) continue;
    std::size_t at = home(slot.tag);
    while (slots_[at].number != vacant) at = (at + 1) & (capacity - 1);
    slots_[at] = slot;
  }
}

}  // namespace seriatim
