// The allocator. There are three heaps: the C library's, which holds what was allocated before the
// exploration; the program's; and the private one, for the runtime and the C library themselves.
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "runtime/interpose/interpose.hpp"
#include "runtime/machine/private_heap.hpp"

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);
}

namespace seriatim::runtime {

namespace {

constexpr std::size_t usual_alignment = 16;

void* allocate(std::size_t size, std::size_t alignment, Address caller) {
  if (is_program(caller)) {
    // A thread that learns of the block must also be ordered after its allocation.
    constexpr std::size_t most_noted = 64;
    void* block = allocate_for_program(size, alignment, caller);
    if (block != nullptr) note_write(block, std::min(size, most_noted), caller);
    return block;
  }
  if (private_heap::in_use) return private_heap::allocate(size, alignment);
  return alignment <= usual_alignment ? __libc_malloc(size) : __libc_memalign(alignment, size);
}

bool is_program_heap(Address address) {
  if (!slots_area.contains(address)) return false;
  const ThreadId owner = owner_of(address);
  return small_heap_of(owner).contains(address) || large_heap_of(owner).contains(address);
}

std::size_t size_of_block(void* block) {
  const Address address = address_of(block);
  if (private_area.contains(address)) return private_heap::size_of(block);
  if (!slots_area.contains(address) && (running == nullptr || !modules.is_loaded(address))) {
    return REAL(malloc_usable_size)(block);
  }
  const Heap::Header* header = is_program_heap(address) ? Heap::header_of(address) : nullptr;
  if (header == nullptr && running != nullptr)
    misuse("{thread} frees a pointer that no allocation returned");
  return header != nullptr ? header->size : 0;
}

[[noreturn]] void fail_double_free(Range bytes, Address first, Address second) {
  fail_here({.kind = "double-free",
             .bytes = bytes,
             .access = {.thread = running->id, .pc = second, .kind = PlainAccess::Kind::free},
             .earlier = {.pc = first, .kind = PlainAccess::Kind::free}});
}

void free_for_program(void* block, Address caller) {
  const Range bytes{address_of(block),
                    address_of(block) + std::max<std::size_t>(size_of_block(block), 1)};
  Heap::Header* header = is_program_heap(bytes.begin) ? Heap::header_of(bytes.begin) : nullptr;
  if (header != nullptr && header->is_freed) fail_double_free(bytes, header->pc, caller);
  if (const FreedRange* freed = machine->freed_range_at(bytes.begin))
    fail_double_free(bytes, freed->pc, caller);

  note_effect();
  if (header != nullptr && bytes.size() < Heap::large) {
    note_access(block, bytes.size(), PlainAccess::Kind::free, caller);
    header->is_freed = true;
    header->pc = caller;
    std::fill_n(static_cast<std::uint64_t*>(block), round_up(bytes.size(), 8) / 8, Heap::poison);
    return;
  }
  // The accesses that came before must be checked while the block still counts as live.
  access_buffer.end = access_buffer.next;
  note_access(block, bytes.size(), PlainAccess::Kind::free, caller);
  machine->freed_ranges.resize(machine->shared.freed_ranges++);
  machine->freed_ranges.push_back({bytes, caller});
}

void release(void* block, Address caller) {
  if (!private_heap::in_use) return __libc_free(block);
  if (private_area.contains(address_of(block))) {
    // If the C library allocated it for the program, a checkpoint may still point to it.
    if (!is_program(caller)) private_heap::release(block);
  } else if (block != nullptr && running != nullptr &&
             (slots_area.contains(address_of(block)) || is_program(caller))) {
    free_for_program(block, caller);
  }
}

void* reallocate(void* block, std::size_t size, Address caller) {
  if (!private_heap::in_use) return __libc_realloc(block, size);
  void* moved = allocate(size, usual_alignment, caller);
  if (block == nullptr || moved == nullptr) return moved;
  const std::size_t kept = std::min(size, size_of_block(block));
  if (is_program(caller)) note_read(block, kept, caller);
  std::memcpy(moved, block, kept);
  release(block, caller);
  return moved;
}

}  // namespace

void* allocate_for_program(std::size_t size, std::size_t alignment, Address caller) {
  const ThreadId id = running->id;
  SharedState& shared = machine->shared;
  shared.with_heap |= only(id);
  void* block = machine->heap.allocate(id, shared.threads[id].heap, size, alignment, caller);
  if (block == nullptr && size <= slot_size) {
    fail_here({Verdict::unknown, "limit",
               "{thread} allocates more memory than Seriatim can give one execution"});
  }
  if (block == nullptr) errno = ENOMEM;
  if (Tracer* tracer = machine->tracer()) tracer->on_allocation(address_of(block));
  return block;
}

void* allocate_internal(std::size_t size) {
  void* block = allocate_for_program(size, usual_alignment, 0);
  Heap::header_of(address_of(block))->is_internal = true;
  return block;
}

Callback* add_callback(Callback*& list, void (*function)(void*), void* argument) {
  const ThreadId id = running->id;
  const Position epoch = id == observer ? 0 : machine->epoch_of(id);
  return list = new (allocate_internal(sizeof(Callback)))
             Callback{function, argument, list, 0, epoch, id};
}

EXPORTED void* malloc(std::size_t size) noexcept { return allocate(size, usual_alignment, CALLER); }
EXPORTED void free(void* block) noexcept { release(block, CALLER); }
EXPORTED void* realloc(void* block, std::size_t size) noexcept {
  return reallocate(block, size, CALLER);
}

EXPORTED void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  return __builtin_mul_overflow(count, size, &size) ? nullptr : reallocate(block, size, CALLER);
}

EXPORTED void* calloc(std::size_t count, std::size_t size) noexcept {
  if (!private_heap::in_use) return __libc_calloc(count, size);
  if (__builtin_mul_overflow(count, size, &size)) return nullptr;
  void* block = allocate(size, usual_alignment, CALLER);
  if (private_area.contains(address_of(block))) return std::memset(block, 0, size);
  if (block != nullptr) note_write(block, std::min(size, Heap::large), CALLER);
  return block;
}

EXPORTED void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocate(size, alignment, CALLER);
}

EXPORTED void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) && is_program(CALLER)) {
    misuse("{thread} asks for an alignment that is not a power of two");
  }
  return allocate(size, alignment, CALLER);
}

EXPORTED int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  *block = allocate(size, alignment, CALLER);
  return *block != nullptr ? 0 : ENOMEM;
}

EXPORTED std::size_t malloc_usable_size(void* block) noexcept {
  return block != nullptr ? size_of_block(block) : 0;
}

EXPORTED void* mmap(void* at, std::size_t size, int protection, int flags, int file,
                    off_t offset) noexcept {
  if (is_program(CALLER)) {
    if ((flags & MAP_ANONYMOUS) && !(flags & MAP_FIXED)) {
      void* block = allocate_for_program(round_up(size, page_size), page_size, CALLER);
      return block != nullptr ? block : MAP_FAILED;
    }
    if (!machine->is_direct() || (protection & PROT_WRITE))
      unsupported("mmap, of a file or at a fixed address");
  }
  return REAL(mmap)(at, size, protection, flags, file, offset);
}
EXPORTED void* mmap64(void*, std::size_t, int, int, int, off_t) noexcept
    __attribute__((alias("mmap")));

// An earlier checkpoint may need the memory, so it stays.
EXPORTED int munmap(void* at, std::size_t size) noexcept {
  if (!is_program(CALLER)) return REAL(munmap)(at, size);
  const Heap::Header* header =
      is_program_heap(address_of(at)) ? Heap::header_of(address_of(at)) : nullptr;
  if (header != nullptr && header->size <= round_up(size, page_size)) free_for_program(at, CALLER);
  return 0;
}

// The C++ library counts an exception's owners with atomics that we cannot see, so the last release
// would seem to race with the others' uses. An exception that a std::exception_ptr has held is
// kept.
EXPORTED void release_exception(void** pointer) asm(
    "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");
void release_exception(void** pointer) {
  if (running == nullptr) {
    return REAL_AS(void (*)(void**),
                   "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv")(pointer);
  }
  if (!machine->options.leaks) return;
  if (const auto block = machine->block_at(address_of(*pointer))) block->header->is_internal = true;
}

}  // namespace seriatim::runtime
