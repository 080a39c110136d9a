#pragma once

#include <cstddef>

// Memory for the runtime and the C library while exploring. The ordinary heap then belongs to the
// program's state and is rolled back with it, so nothing else may allocate there.
namespace seriatim::runtime::private_heap {

extern bool in_use;

void* allocate(std::size_t size, std::size_t alignment = 16);
void release(void* block);
std::size_t size_of(const void* block);

}  // namespace seriatim::runtime::private_heap
