// A map is a treap whose priorities are hashes of the keys, and a vector is a Braun tree. In both,
// the contents fix the shape.
#include "actions/data.hpp"

#include "seriatim/detail/defaults.hpp"

namespace seriatim::actions {
namespace {

// A tree is null or [left, right, item], and in a treap [left, right, key, value].
enum Part : std::size_t { left, right, item, key = item, value };

const Value& part(const Value& node, std::size_t which) { return node.items()[which]; }

Value replaced(const Value& node, std::size_t which, Value replacement) {
  const std::span<const Value> parts = node.items();
  const auto pick = [&](std::size_t i) { return i == which ? std::move(replacement) : parts[i]; };
  if (parts.size() == 3) return Value::array({pick(0), pick(1), pick(2)});
  return Value::array({pick(0), pick(1), pick(2), pick(3)});
}

bool outranks(const Value& a, const Value& b) {
  const auto rank = [](const Value& of) { return detail::mix(1, detail::mix(1, of.hash())); };
  return rank(a) != rank(b) ? rank(a) > rank(b) : a < b;
}

// The keys on one side of `at`, which is not in the tree.
Value side_of(const Value& tree, const Value& at, Part side) {
  if (tree.is_null()) return {};
  if ((part(tree, key) < at) != (side == left)) return side_of(part(tree, side), at, side);
  const Part inner = side == left ? right : left;
  return replaced(tree, inner, side_of(part(tree, inner), at, side));
}

Value merged(const Value& low, const Value& high) {
  if (low.is_null() || high.is_null()) return low.is_null() ? high : low;
  if (outranks(part(low, key), part(high, key))) {
    return replaced(low, right, merged(part(low, right), high));
  }
  return replaced(high, left, merged(low, part(high, left)));
}

// A null `stored` removes the key, which must be there.
Value treap_with(const Value& tree, const Value& at, const Value* stored) {
  if (!tree.is_null() && part(tree, key) == at) {
    return stored ? replaced(tree, value, *stored) : merged(part(tree, left), part(tree, right));
  }
  if (tree.is_null() || outranks(at, part(tree, key))) {
    return Value::array({side_of(tree, at, left), side_of(tree, at, right), at, *stored});
  }
  const Part side = at < part(tree, key) ? left : right;
  return replaced(tree, side, treap_with(part(tree, side), at, stored));
}

void add_tree_keys(const Value& tree, std::vector<Value>& keys) {
  if (tree.is_null()) return;
  add_tree_keys(part(tree, left), keys);
  keys.push_back(part(tree, key));
  add_tree_keys(part(tree, right), keys);
}

// Odd indexes lie to the left and even ones to the right. A null `stored` removes the last item.
Value braun_with(const Value& tree, std::int64_t index, const Value* stored) {
  if (index > 0) {
    const Part side = index % 2 == 1 ? left : right;
    return replaced(tree, side, braun_with(part(tree, side), (index - 1) / 2, stored));
  }
  if (!stored) return {};
  return tree.is_null() ? Value::array({Value(), Value(), *stored}) : replaced(tree, item, *stored);
}

Value with_first(const Value& first, const Value& tree) {
  if (tree.is_null()) return Value::array({Value(), Value(), first});
  return Value::array({with_first(part(tree, item), part(tree, right)), part(tree, left), first});
}

Value without_first(const Value& tree) {
  const Value& odd = part(tree, left);
  if (odd.is_null()) return {};
  return Value::array({part(tree, right), without_first(odd), part(odd, item)});
}

Value tree_of(const Value& vector) { return vector.is_array() ? vector.items()[1] : Value(); }

Value vector_of(std::int64_t length, Value tree) {
  return length == 0 ? vectors::empty() : Value::array({length, std::move(tree)});
}

}  // namespace

Value records::make(std::int64_t constructor, std::vector<Value> fields) {
  if (fields.empty()) return constructor;
  fields.emplace_back(constructor);
  return Value::array(std::move(fields));
}

std::int64_t records::constructor_of(const Value& record) {
  return (record.is_array() ? record.items().back() : record).integer().value_or(-1);
}

std::span<const Value> records::fields_of(const Value& record) {
  const std::span<const Value> items = record.items();
  return items.empty() ? items : items.first(items.size() - 1);
}

Value maps::constant(Value everywhere) { return Value::array({std::move(everywhere), Value()}); }

const Value& maps::fallback_of(const Value& map) { return map.items()[0]; }

const Value& maps::get(const Value& map, const Value& at) {
  for (const Value* tree = &map.items()[1]; !tree->is_null();) {
    const std::strong_ordering order = at <=> part(*tree, key);
    if (std::is_eq(order)) return part(*tree, value);
    tree = &part(*tree, std::is_lt(order) ? left : right);
  }
  return fallback_of(map);
}

Value maps::with(const Value& map, const Value& at, const Value& stored) {
  if (get(map, at) == stored) return map;
  const Value& fallback = fallback_of(map);
  return Value::array(
      {fallback, treap_with(map.items()[1], at, stored == fallback ? nullptr : &stored)});
}

void maps::add_keys(const Value& map, std::vector<Value>& keys) {
  add_tree_keys(map.items()[1], keys);
}

Value maps::normalised(Value map, std::span<const Value> all_keys) {
  if (all_keys.empty() || get(map, all_keys[0]) == fallback_of(map)) return map;
  Value result = constant(get(map, all_keys[0]));
  for (const Value& at : all_keys) result = with(result, at, get(map, at));
  return result;
}

Value vectors::empty() { return 0; }

std::int64_t vectors::length_of(const Value& vector) {
  return vector.is_array() ? *vector.items()[0].integer() : 0;
}

Value vectors::nth(const Value& vector, std::int64_t index) {
  if (index < 0 || index >= length_of(vector)) return {};
  const Value* tree = &vector.items()[1];
  for (; index > 0; index = (index - 1) / 2) tree = &part(*tree, index % 2 == 1 ? left : right);
  return part(*tree, item);
}

Value vectors::with(const Value& vector, std::int64_t index, const Value& stored) {
  if (index < 0 || index >= length_of(vector)) return vector;
  return vector_of(length_of(vector), braun_with(tree_of(vector), index, &stored));
}

Value vectors::appended(const Value& vector, const Value& stored) {
  return vector_of(length_of(vector) + 1, braun_with(tree_of(vector), length_of(vector), &stored));
}

Value vectors::joined(Value front, Value back) {
  if (length_of(back) <= length_of(front)) {
    for (std::int64_t i = 0; i < length_of(back); ++i) front = appended(front, nth(back, i));
    return front;
  }
  Value tree = tree_of(back);
  for (std::int64_t i = length_of(front); i-- > 0;) tree = with_first(nth(front, i), tree);
  return vector_of(length_of(front) + length_of(back), std::move(tree));
}

Value vectors::slice(Value vector, std::int64_t from, std::int64_t to) {
  const std::int64_t length = length_of(vector);
  if (from < 0 || from >= to || to > length) return empty();
  if (to - from < length / 2) {
    Value kept = empty();
    for (std::int64_t i = from; i < to; ++i) kept = appended(kept, nth(vector, i));
    return kept;
  }
  Value tree = tree_of(vector);
  for (std::int64_t i = length; i-- > to;) tree = braun_with(tree, i, nullptr);
  for (std::int64_t i = 0; i < from; ++i) tree = without_first(tree);
  return vector_of(to - from, std::move(tree));
}

}  // namespace seriatim::actions
