#pragma once

#include <cstddef>
#include <cstdint>

#include "explore/operation.hpp"

// Where things live. Each thread has a fixed slot of the address space, so that the addresses which
// it sees depend on what it has done, and not on the schedule or the process.
namespace seriatim::runtime {

using namespace exploration;
using Address = std::uintptr_t;

struct Range {
  Address begin = 0;
  Address end = 0;

  std::size_t size() const { return end - begin; }
  bool contains(Address address) const { return address - begin < end - begin; }
  bool overlaps(const Range& other) const { return begin < other.end && other.begin < end; }
};

template <class T = void>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);
}
inline Address address_of(const volatile void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

constexpr Address round_down(Address address, std::size_t unit) { return address & ~(unit - 1); }
constexpr Address round_up(Address address, std::size_t unit) {
  return round_down(address + unit - 1, unit);
}

inline constexpr std::size_t page_size = 4096;
inline constexpr std::size_t megabyte = std::size_t{1} << 20;
inline constexpr std::size_t gigabyte = std::size_t{1} << 30;

// Runs invariants. It is no thread of the graph.
inline constexpr ThreadId observer = most_threads;
inline constexpr unsigned slot_count = most_threads + 1;
inline constexpr std::size_t slot_size = 32 * gigabyte;
inline constexpr std::size_t stack_size = 8 * megabyte;

inline constexpr Range private_area{0x1000'0000'0000, 0x2000'0000'0000};
inline constexpr Range slots_area{private_area.end, private_area.end + slot_count* slot_size};

constexpr Address slot_of(ThreadId thread) { return slots_area.begin + thread * slot_size; }
constexpr ThreadId owner_of(Address address) { return (address - slots_area.begin) / slot_size; }

// Keeps the threads' busiest bytes in different cache sets.
constexpr std::size_t stagger(ThreadId thread) { return thread % 8 * 448; }

constexpr Range stack_of(ThreadId thread) {
  const Address bottom = slot_of(thread) + 64 * megabyte;
  return {bottom, bottom + stack_size - stagger(thread)};
}
constexpr Range carrier_of(ThreadId thread) {
  return {slot_of(thread) + 128 * megabyte, slot_of(thread) + gigabyte};
}
constexpr Range small_heap_of(ThreadId thread) {
  return {slot_of(thread) + gigabyte + stagger(thread), slot_of(thread) + 4 * gigabyte};
}
constexpr Range large_heap_of(ThreadId thread) {
  return {slot_of(thread) + 4 * gigabyte, slot_of(thread) + slot_size};
}

// The queues and wake-up words that stand for the kernel's have addresses with no memory behind
// them.
inline constexpr Address virtual_bit = Address{1} << 62;
// Sixteen bytes that go with a real address, or with an identity.
constexpr Address virtual_word(Address real) { return virtual_bit | real << 4; }
constexpr Address behind(Address virtual_word) { return (virtual_word & ~virtual_bit) >> 4; }
constexpr bool is_virtual(Address address) { return address >> 62 == 1; }

// Maps zeroed memory at a fixed place. Returns false if the system refuses.
bool map_at(Range range);

}  // namespace seriatim::runtime
