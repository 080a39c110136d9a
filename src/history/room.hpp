#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace seriatim::history {

// Reserves room in a vector that may grow with the history. Faulting in small pages one by one
// would cost a long history a quarter of its time, so this asks for huge ones; a refusal changes
// nothing.
template <class T>
void make_room(std::vector<T>& vector, std::size_t count) {
  constexpr std::uintptr_t huge_page = 2 << 20;
  vector.reserve(count);
  const auto start = reinterpret_cast<std::uintptr_t>(vector.data());
  const std::uintptr_t begin = (start + huge_page - 1) / huge_page * huge_page;
  const std::uintptr_t end = (start + count * sizeof(T)) / huge_page * huge_page;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

template <class T>
std::vector<T> filled(std::size_t count, const T& value = {}) {
  std::vector<T> vector;
  make_room(vector, count);
  vector.resize(count, value);
  return vector;
}

}  // namespace seriatim::history
