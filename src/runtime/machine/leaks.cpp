// A block has leaked if no chain of pointers leads to it from a global or a live thread. Any
// aligned word may be a pointer, as in a conservative collector.
#include <algorithm>

#include "runtime/machine/machine.hpp"
#include "runtime/machine/modules.hpp"

namespace seriatim::runtime {

namespace {

void each_word(Range range, auto action) {
  for (Address at = round_up(range.begin, 8); at + 8 <= range.end; at += 8) action(at);
}

}  // namespace

void Machine::check_leaks() {
  if (!cold_roots_) {
    cold_roots_.emplace();
    for (const Range& range : pages.tracked()) {
      if (slots_area.contains(range.begin)) continue;
      each_word(range, [&](Address at) {
        if (slots_area.contains(*pointer_to<Address>(at))) cold_roots_->push_back(at);
      });
    }
  }

  std::vector<Heap::Block> blocks;
  for (ThreadSet rest = shared.with_heap & ~only(observer); rest != 0; rest = without_first(rest)) {
    for (const Heap::Block& block :
         Heap::blocks_of(first_of(rest), shared.threads[first_of(rest)].heap)) {
      if (!block.header->is_freed && freed_range_at(block.range.begin) == nullptr)
        blocks.push_back(block);
    }
  }
  std::vector<bool> reached(blocks.size());
  std::vector<Range> to_scan;
  const auto reach = [&](Address target) {
    const auto after =
        std::ranges::upper_bound(blocks, target, {}, [](auto& block) { return block.range.begin; });
    if (after == blocks.begin() || target > after[-1].range.end ||
        reached[after - blocks.begin() - 1])
      return;
    reached[after - blocks.begin() - 1] = true;
    to_scan.push_back(after[-1].range);
  };
  const auto follow = [&](Address at) { reach(*pointer_to<Address>(at)); };

  for (const Address root : *cold_roots_) follow(root);
  for (const auto& hot : pages.hot()) {
    if (!slots_area.contains(hot.range.begin)) to_scan.push_back(hot.range);
  }
  for (const Heap::Block& block : blocks) {
    if (block.header->is_internal) reach(block.range.begin);
  }
  for (ThreadSet rest = live | only(0); rest != 0; rest = without_first(rest)) {
    const ThreadId id = first_of(rest);
    if (live & only(id)) to_scan.push_back({thread_of(id).stack_pointer, thread_address(id)});
    for (const ThreadLocalBlock& block : modules.thread_locals) {
      to_scan.push_back(
          {thread_pointers_[id] + block.offset, thread_pointers_[id] + block.offset + block.size});
    }
  }
  while (!to_scan.empty()) {
    const Range range = to_scan.back();
    to_scan.pop_back();
    each_word(range, follow);
  }

  const auto leaked = std::ranges::find(reached, false);
  if (leaked == reached.end()) return;
  const Heap::Block& block = blocks[leaked - reached.begin()];
  fail({.kind = "leak",
        .message = "{thread} allocates " + std::to_string(block.range.size()) +
                   " bytes that are never freed, and that nothing points to at the end",
        .thread = owner_of(block.range.begin),
        .stack = {block.header->pc},
        .bytes = block.range});
}

}  // namespace seriatim::runtime
