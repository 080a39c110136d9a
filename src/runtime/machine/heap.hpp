#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/machine/snapshots.hpp"

namespace seriatim::runtime {

// How much of its two heaps a thread has used. It is part of the state that is rolled back.
struct HeapUse {
  std::uint32_t small_bytes;
  std::uint32_t large_pages;
};

// The program's heap. Each thread allocates from its own slot and never reuses an address, so any
// later use of a freed block can be told. Small blocks are copied at each checkpoint; large ones
// are left to the page tracker.
class Heap {
 public:
  static constexpr std::size_t large = 16 * 1024;
  // Fills freed blocks. As a pointer it is not canonical, so following it faults.
  static constexpr std::uint64_t poison = 0xdead'f4ee'd5e4'1a71;

  struct Header {
    std::uint64_t size : 48;
    std::uint64_t seal : 14;  // Derived from the address, to tell a header from other bytes.
    std::uint64_t is_freed : 1;
    std::uint64_t is_internal : 1;  // The runtime's own, so never a leak.
    Address pc;                     // Of the allocation, or once freed, of the release.
  };
  struct Block {
    Range range;
    Header* header;
  };

  explicit Heap(PageTracker& pages) : pages_(pages) {}

  // Returns zeroed memory, or null.
  void* allocate(ThreadId thread, HeapUse& use, std::size_t size, std::size_t alignment,
                 Address pc);
  static Header* header_of(Address block);
  // All of a thread's blocks, freed ones too, in order of address.
  static std::vector<Block> blocks_of(ThreadId thread, HeapUse use);

  // From now on, memory is rolled back.
  void freeze(HeapUse& main_use);
  Range copied_part(ThreadId thread, HeapUse use) const {
    const Address begin = small_heap_of(thread).begin;
    return {begin + (thread == 0 ? tracked_bytes_ : 0), begin + use.small_bytes};
  }

 private:
  bool grow(Address& mapped, Range heap, Address needed, bool is_tracked);

  PageTracker& pages_;
  std::array<Address, slot_count> small_mapped_ = {};
  std::array<Address, slot_count> large_mapped_ = {};
  std::size_t tracked_bytes_ = 0;  // Of the main thread's small heap.
  bool frozen_ = false;
};

}  // namespace seriatim::runtime
