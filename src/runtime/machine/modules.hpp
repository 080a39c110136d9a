#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "runtime/machine/layout.hpp"

// The executable and the shared libraries that are loaded.
namespace seriatim::runtime {

struct ThreadLocalBlock {
  std::ptrdiff_t offset;  // From the thread pointer.
  std::size_t size;
  Range initial;  // The rest starts as zero.
};

struct Modules {
  Address executable_base = 0;
  Range runtime;
  // With the runtime: the C library, the loader and the unwinder. They are not the program: their
  // state is not rolled back, and their calls are not modelled.
  Range system[3];
  std::vector<Range> images;        // Of every module.
  std::vector<Range> program_code;  // The others', but for the libraries that every program gets.
  std::vector<Range> program_data;  // What the others can write.
  std::vector<ThreadLocalBlock> thread_locals;  // The others'.
  std::ptrdiff_t lowest_thread_local = 0;       // Of every module.
  std::ptrdiff_t errno_offset = 0;

  bool is_loaded(Address address) const {
    return std::ranges::any_of(images, [&](Range image) { return image.contains(address); });
  }
  bool is_unwinder(Address pc) const { return system[2].contains(pc); }
  bool is_system(Address pc) const {
    return runtime.contains(pc) || system[0].contains(pc) || system[1].contains(pc) ||
           system[2].contains(pc);
  }
};

extern Modules modules;
void find_modules();

// The executable's constructors or destructors, by the tags of its dynamic section.
std::span<const Address> executable_array(int tag, int size_tag);

inline Address thread_pointer() {
  Address pointer;
  asm volatile("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

}  // namespace seriatim::runtime
