#include "runtime/machine/heap.hpp"

#include <algorithm>
#include <cstring>

namespace seriatim::runtime {

namespace {

constexpr std::size_t header_size = sizeof(Heap::Header);

unsigned seal_of(Address block) { return (block * 0x9e3779b97f4a7c15 >> 50) | 1; }

// Gaps are zero, so a walk steps over them.
void add_blocks(std::vector<Heap::Block>& blocks, Address at, Address end) {
  while (at + header_size <= end) {
    at += header_size;
    if (Heap::Header* header = Heap::header_of(at)) {
      blocks.push_back({{at, at + header->size}, header});
      at += round_up(header->size, header_size);
    }
  }
}

}  // namespace

bool Heap::grow(Address& mapped, Range heap, Address needed, bool is_tracked) {
  if (needed <= mapped) return true;
  const Address begin = std::max(mapped, round_down(heap.begin, page_size));
  const Range more{
      begin, round_up(std::max(needed, begin + (begin - heap.begin + page_size) / 2), megabyte)};
  if (more.end > heap.end || !map_at(more)) return false;
  if (is_tracked) pages_.track(more);
  mapped = more.end;
  return true;
}

void* Heap::allocate(ThreadId thread, HeapUse& use, std::size_t size, std::size_t alignment,
                     Address pc) {
  if (size > slot_size || alignment > gigabyte) return nullptr;
  const bool is_large = size >= large || alignment >= page_size;
  const Range heap = is_large ? large_heap_of(thread) : small_heap_of(thread);
  const Address start = heap.begin + (is_large ? use.large_pages * page_size : use.small_bytes);
  const Address block = round_up(start + header_size, std::max(alignment, header_size));
  const Address end =
      round_up(block + std::max<std::size_t>(size, 1), is_large ? page_size : header_size);
  if (!grow((is_large ? large_mapped_ : small_mapped_)[thread], heap, end, is_large && frozen_)) {
    return nullptr;
  }
  if (is_large) {
    use.large_pages = (end - heap.begin) / page_size;
  } else {
    // Another execution may have left something here.
    std::memset(pointer_to(start), 0, end - start);
    use.small_bytes = end - heap.begin;
  }
  pointer_to<Header>(block)[-1] = {.size = size, .seal = seal_of(block), .pc = pc};
  return pointer_to(block);
}

Heap::Header* Heap::header_of(Address block) {
  Header* header = pointer_to<Header>(block) - 1;
  return block % header_size == 0 && header->seal == seal_of(block) ? header : nullptr;
}

std::vector<Heap::Block> Heap::blocks_of(ThreadId thread, HeapUse use) {
  std::vector<Block> blocks;
  const Address small_begin = small_heap_of(thread).begin;
  const Address large_begin = large_heap_of(thread).begin;
  add_blocks(blocks, small_begin, small_begin + use.small_bytes);
  add_blocks(blocks, large_begin, large_begin + use.large_pages * page_size);
  return blocks;
}

void Heap::freeze(HeapUse& main_use) {
  frozen_ = true;
  if (large_mapped_[0] != 0) pages_.track({large_heap_of(0).begin, large_mapped_[0]});
  if (main_use.small_bytes <= 2 * page_size) return;
  main_use.small_bytes = tracked_bytes_ = round_up(main_use.small_bytes, page_size);
  pages_.track({small_heap_of(0).begin, small_heap_of(0).begin + tracked_bytes_});
}

}  // namespace seriatim::runtime
