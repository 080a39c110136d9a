#pragma once

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace seriatim::history {

// Faulting in small pages one by one would cost a long history a quarter of its time. A refusal
// changes nothing.
inline void ask_for_huge_pages(const void* from, const void* to) {
  constexpr std::uintptr_t huge_page = 2 << 20;
  const std::uintptr_t begin =
      (reinterpret_cast<std::uintptr_t>(from) + huge_page - 1) / huge_page * huge_page;
  const std::uintptr_t end = reinterpret_cast<std::uintptr_t>(to) / huge_page * huge_page;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

// Lets middling vectors reuse each other's pages, and have huge ones. It changes the whole
// process's allocator, so it is for a program to call, not the library.
inline void prepare_heap() {
  constexpr int largest_shared = 32 << 20;
  constexpr int growth = 64 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_shared);
  mallopt(M_TOP_PAD, growth);
  void* volatile first = std::malloc(largest_shared / 2);
  ask_for_huge_pages(first, sbrk(0));
  std::free(first);
}

// Reserves room in a vector that may grow with the history.
template <class T>
void make_room(std::vector<T>& vector, std::size_t count) {
  vector.reserve(count);
  ask_for_huge_pages(vector.data(), vector.data() + count);
}

// With no value, the elements are built in place, which for a struct is quicker than copying one.
template <class T>
std::vector<T> filled(std::size_t count, std::same_as<T> auto... value) {
  std::vector<T> vector;
  make_room(vector, count);
  vector.resize(count, value...);
  return vector;
}

}  // namespace seriatim::history
