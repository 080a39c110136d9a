#include "runtime/explain/names.hpp"

#include <dwarf.h>

#include <algorithm>
#include <cstdio>

#include "runtime/machine/modules.hpp"
#include "runtime/text.hpp"

namespace seriatim::runtime {

namespace {

Dwarf_Die peeled(Dwarf_Die type) {
  dwarf_peel_type(&type, &type);
  return type;
}

bool is_pointer(Dwarf_Die type) {
  return dwarf_tag(&type) == DW_TAG_pointer_type || dwarf_tag(&type) == DW_TAG_reference_type;
}

struct Member {
  std::string name;
  Range offsets;
  Dwarf_Die type;
};

std::vector<Member> members_of(Dwarf_Die type) {
  std::vector<Member> members;
  for (Dwarf_Die child : children_of(type)) {
    const int tag = dwarf_tag(&child);
    const auto member_type = referent(child, DW_AT_type);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || !member_type ||
        dwarf_hasattr(&child, DW_AT_declaration))
      continue;
    const Address offset = number_of(child, DW_AT_data_member_location).value_or(0);
    const Dwarf_Die bare = peeled(*member_type);
    // An empty base overlaps the member that is really there.
    if (tag == DW_TAG_inheritance && members_of(bare).empty()) continue;
    members.push_back({name_of(child), {offset, offset + size_of_type(bare)}, bare});
  }
  return members;
}

// "[1][2]"
std::string subscripts(Dwarf_Die array, std::size_t index) {
  std::string text;
  const std::vector<Dwarf_Die> dimensions = children_of(array);
  for (std::size_t i = dimensions.size(); i-- > 1;) {
    const Dwarf_Word bound = number_of(dimensions[i], DW_AT_upper_bound).value_or(0) + 1;
    const Dwarf_Word count =
        std::max<Dwarf_Word>(number_of(dimensions[i], DW_AT_count).value_or(bound), 1);
    text = concat("[", index % count, "]", text);
    index /= count;
  }
  return concat("[", index, "]", text);
}

bool is_reserved(const std::string& name) {
  return name.empty() || name.starts_with("_M_") || name.starts_with("__");
}

std::string hexadecimal(Value value) {
  char text[40];
  const auto high = static_cast<std::uint64_t>(value >> 64);
  const auto low = static_cast<std::uint64_t>(value);
  high != 0 ? std::snprintf(text, sizeof text, "%#lx%016lx", high, low)
            : std::snprintf(text, sizeof text, "%#lx", low);
  return text;
}

}  // namespace

const Variable* Names::variable_at(Address address) const {
  const auto holds = [&](const Variable& variable) { return variable.range.contains(address); };
  const auto local = std::find_if(locals_.rbegin(), locals_.rend(), holds);
  if (local != locals_.rend()) return &*local;
  const auto after = objects_.upper_bound(address);
  if (after != objects_.begin() && holds(std::prev(after)->second))
    return &std::prev(after)->second;
  const std::vector<Variable>& globals = Symbols::get().globals();
  const auto global = std::ranges::find_if(globals, holds);
  return global != globals.end() ? &*global : nullptr;
}

void Names::study(Address address) {
  constexpr unsigned most_studies = 400;
  if (!slots_area.contains(address) || studies_ > most_studies) return;
  const bool is_on_stack = stack_of(owner_of(address)).contains(address);
  if (!is_on_stack && variable_at(address) != nullptr) return;
  ++studies_;
  Symbols& symbols = Symbols::get();
  ThreadSet threads = machine_.live & machine_.shared.started;
  if (is_on_stack) threads &= only(owner_of(address));
  for (; threads != 0; threads = without_first(threads)) {
    const Thread& thread = thread_of(first_of(threads));
    for (const Variable& local : symbols.locals_of(thread)) {
      if (!stack_of(thread.id).contains(local.range.begin) ||
          !stack_of(thread.id).contains(local.range.end))
        continue;
      if (!is_on_stack) follow_pointers(local.range, local.type, 0);
      if (!is_reserved(local.name) && local.range.contains(address)) locals_.push_back(local);
    }
  }
  if (is_on_stack) return;
  for (const Variable& global : symbols.globals()) {
    if (modules.is_loaded(global.range.begin)) follow_pointers(global.range, global.type, 0);
  }
}

void Names::study_value(Range place, Value value) {
  const auto target = static_cast<Address>(value);
  const Variable* variable = place.size() == sizeof target ? variable_at(place.begin) : nullptr;
  const std::optional<Dwarf_Die> type =
      variable != nullptr ? within(*variable, place).type : std::nullopt;
  if (type && is_pointer(*type)) follow_pointer(target, *type, 0);
  study(target);
}

void Names::follow_pointers(Range object, Dwarf_Die type, unsigned depth) {
  constexpr std::size_t most_elements = 64;
  type = peeled(type);
  if (is_pointer(type) && object.size() >= sizeof(Address)) {
    return follow_pointer(*pointer_to<Address>(object.begin), type, depth + 1);
  }
  const bool is_array = dwarf_tag(&type) == DW_TAG_array_type;
  if (is_array) type = referent(type, DW_AT_type).value_or(type);
  const std::size_t size = size_of_type(type);
  if (size == 0 || size > object.size()) return;
  if (is_array || object.size() >= 2 * size) {
    for (std::size_t i = 0; i < std::min(object.size() / size, most_elements); ++i) {
      follow_pointers({object.begin + i * size, object.begin + (i + 1) * size}, type, depth);
    }
    return;
  }
  for (const Member& member : members_of(type)) {
    follow_pointers({object.begin + member.offsets.begin, object.begin + member.offsets.end},
                    member.type, depth);
  }
}

void Names::follow_pointer(Address target, Dwarf_Die pointer, unsigned depth) {
  constexpr unsigned deepest = 32;
  if (depth > deepest || !slots_area.contains(target) || variable_at(target) != nullptr) return;
  const auto block = machine_.block_at(target);
  const auto pointee = referent(pointer, DW_AT_type);
  if (!block || !pointee) return;
  const std::size_t size = size_of_type(*pointee);
  const std::string name = name_of(peeled(*pointee));
  // The library's own base classes hide what the block really holds, and so do pointers to its end.
  if (size <= 1 || name.starts_with('_') || size > block->range.end - target) return;
  const bool is_array = target == block->range.begin && block->range.size() % size == 0;
  const Range range{target, is_array ? block->range.end : target + size};
  objects_[target] = {name.empty() ? "object" : name.substr(0, name.find('<')), range, *pointee};
  follow_pointers(range, *pointee, depth);
}

Name Names::within(const Variable& variable, Range bytes) const {
  std::string text;
  Dwarf_Die type = peeled(variable.type);
  std::size_t offset = bytes.begin - variable.range.begin;
  if (const std::size_t size = size_of_type(type); size != 0 && size < variable.range.size()) {
    text = concat("[", offset / size, "]");
    offset %= size;
  }
  while (true) {
    if (dwarf_tag(&type) == DW_TAG_array_type) {
      const Dwarf_Die element = peeled(referent(type, DW_AT_type).value_or(type));
      const std::size_t size = size_of_type(element);
      if (size == 0 || size < bytes.size()) break;
      text += subscripts(type, offset / size);
      offset %= size;
      type = element;
      continue;
    }
    const std::vector<Member> members = members_of(type);
    const auto member = std::ranges::find_if(members, [&](const Member& candidate) {
      return candidate.offsets.contains(offset) && offset + bytes.size() <= candidate.offsets.end;
    });
    // The library's unions are its locks, whose insides mean nothing to the user.
    if (member == members.end() || member->name == "__data" || member->name == "__size") break;
    if (!is_reserved(member->name)) text += "." + member->name;
    offset -= member->offsets.begin;
    type = member->type;
  }
  return {text,
          offset == 0 && size_of_type(type) == bytes.size() ? std::optional(type) : std::nullopt};
}

std::string Names::numbered(const std::string& kind, Address address) {
  std::vector<Address>& known = numbers_[kind];
  const std::size_t index = std::ranges::find(known, address) - known.begin();
  if (index == known.size()) known.push_back(address);
  return concat(kind, "#", index + 1);
}

Name Names::of(Range bytes) {
  if (const Variable* variable = variable_at(bytes.begin)) {
    Name name = within(*variable, bytes);
    const bool is_object = objects_.contains(variable->range.begin);
    name.text.insert(0,
                     is_object ? numbered(variable->name, variable->range.begin) : variable->name);
    return name;
  }
  const auto block = machine_.block_at(bytes.begin);
  if (!block) return {numbered("object", bytes.begin)};
  const std::size_t offset = bytes.begin - block->range.begin;
  return {numbered("block", block->range.begin) + (offset != 0 ? concat("+", offset) : "")};
}

std::string Names::value_text(Value value, unsigned size, std::optional<Dwarf_Die> type) {
  if (size == sizeof(Value)) return hexadecimal(value);
  const auto word = static_cast<std::uint64_t>(value);
  if (type && is_pointer(*type) && word == 0) return "null";
  if (const Variable* target = size == sizeof word ? variable_at(word) : nullptr) {
    const auto pointee = type ? referent(*type, DW_AT_type) : std::nullopt;
    const std::size_t extent = pointee ? size_of_type(*pointee) : target->range.end - word;
    std::string name = of({word, word + std::max<std::size_t>(extent, 1)}).text;
    return "&" + name;
  }
  if (size == sizeof word && machine_.block_at(word)) return "&" + of({word, word + 1}).text;

  const Dwarf_Word encoding = type ? number_of(*type, DW_AT_encoding).value_or(0) : 0;
  if (encoding == DW_ATE_boolean) return word != 0 ? "true" : "false";
  if (encoding == DW_ATE_float) {
    return std::to_string(size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                                    : std::bit_cast<double>(word));
  }
  const unsigned unused = 64 - 8 * size;
  const std::int64_t number = static_cast<std::int64_t>(word << unused) >> unused;
  if (number > UINT32_MAX || number < INT32_MIN) return hexadecimal(word);
  return encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ? concat(word)
                                                                         : concat(number);
}

}  // namespace seriatim::runtime
