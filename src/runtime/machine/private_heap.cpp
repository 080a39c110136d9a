// Free lists for sizes that are powers of two, and a mapping for each large block. Only one thread
// of the process ever runs.
#include "runtime/machine/private_heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "runtime/machine/layout.hpp"

namespace seriatim::runtime {

bool map_at(Range range) {
  const Address begin = round_down(range.begin, page_size);

  return mmap(pointer_to(begin), range.end - begin, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_NORESERVE, -1,
              0) != MAP_FAILED;
}

namespace private_heap {

bool in_use = false;

namespace {

struct Header {
  std::size_t capacity;  // The header included.
  Header* next;          // In a free list; while in use, the header that was allocated.
};

constexpr std::size_t largest_listed = 128 * 1024;
Header* free_lists[std::bit_width(largest_listed) + 1];
Range chunk;
Address unmapped = private_area.begin;

Address map(std::size_t size) {
  const Address begin = unmapped;
  if (size > private_area.end - begin || !map_at({begin, begin + size})) return 0;
  unmapped += size;
  return begin;
}

Header* take(std::size_t capacity) {
  if (capacity > largest_listed) return pointer_to<Header>(map(capacity));
  Header*& list = free_lists[std::bit_width(capacity)];
  if (Header* header = list) {
    list = header->next;
    return header;
  }
  if (chunk.size() < capacity) {
    const Address begin = map(megabyte);
    if (begin == 0) return nullptr;
    chunk = {begin, begin + megabyte};
  }
  chunk.begin += capacity;
  return pointer_to<Header>(chunk.begin - capacity);
}

}  // namespace

void* allocate(std::size_t size, std::size_t alignment) {
  if (size > private_area.size()) return nullptr;
  const std::size_t needed = size + std::max(alignment, sizeof(Header));
  const std::size_t capacity =
      needed > largest_listed ? round_up(needed, page_size) : std::bit_ceil(needed);
  Header* whole = take(capacity);
  if (whole == nullptr) return nullptr;
  auto* block = pointer_to<Header>(round_up(address_of(whole + 1), alignment));
  block[-1] = {capacity, whole};
  return block;
}

void release(void* block) {
  const auto [capacity, whole] = static_cast<Header*>(block)[-1];
  if (capacity > largest_listed) {
    munmap(whole, capacity);
    return;
  }
  Header*& list = free_lists[std::bit_width(capacity)];
  whole->next = list;
  list = whole;
}

std::size_t size_of(const void* block) {
  const Header& header = static_cast<const Header*>(block)[-1];
  return address_of(header.next) + header.capacity - address_of(block);
}

}  // namespace private_heap
}  // namespace seriatim::runtime
