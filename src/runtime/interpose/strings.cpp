// The C library's functions that read and write the program's memory, and libatomic's.
#include <algorithm>
#include <climits>
#include <cstdarg>
#include <cstdio>

#include "runtime/interpose/interpose.hpp"

namespace seriatim::runtime {

namespace {

std::size_t length_of(const char* text, std::size_t most = SIZE_MAX) { return strnlen(text, most); }
// With the terminator, if that is within reach.
std::size_t extent_of(const char* text, std::size_t most = SIZE_MAX) {
  return std::min(length_of(text, most) + 1, most);
}

void note_copy(void* to, const void* from, std::size_t size, Address caller) {
  note_read(from, size, caller);
  note_write(to, size, caller);
}

void note_comparison(const void* left, const void* right, std::size_t size, Address caller) {
  note_read(left, size, caller);
  note_read(right, size, caller);
}

void note_text_comparison(const char* left, const char* right, std::size_t most, Address caller) {
  std::size_t same = 0;
  while (same < most && left[same] == right[same] && left[same] != 0) ++same;
  note_comparison(left, right, std::min(same + 1, most), caller);
}

void note_search(const char* from, int byte, std::size_t size, Address caller) {
  std::size_t passed = 0;
  while (passed < size && from[passed] != static_cast<char>(byte)) ++passed;
  note_read(from, std::min(passed + 1, size), caller);
}

// How much is written is known only afterwards, when it is too late to see whether it changed.
int print_into(char* to, std::size_t size, const char* format, va_list arguments, Address caller) {
  const int length = REAL_AS(int (*)(char*, std::size_t, const char*, va_list), "vsnprintf")(
      to, size, format, arguments);
  if (length >= 0 && is_program(caller)) {
    note_write(to, std::min<std::size_t>(length + 1, size), caller);
    if (!stack_of(running->id).contains(address_of(to))) note_effect();
  }
  return length;
}

char* duplicate(const char* text, std::size_t length, Address caller) {
  const bool is_own = is_program(caller);
  auto* copy = static_cast<char*>(is_own ? allocate_for_program(length + 1, 1, caller)
                                         : std::malloc(length + 1));
  if (copy == nullptr) return nullptr;
  if (is_own) note_read(text, length, caller);
  copy[length] = 0;
  return static_cast<char*>(std::memcpy(copy, text, length));
}

// An atomic that no instruction can handle goes under a lock, as in libatomic.
class WideAtomic {
 public:
  WideAtomic(const void* object, Address pc)
      : operation_{.address = virtual_word(address_of(object)), .pc = pc, .size = 4} {
    if (running == nullptr) {
      while (__atomic_exchange_n(&is_held, true, __ATOMIC_SEQ_CST)) sched_yield();
    } else if (running->id != observer) {
      touch(object);
      ask({.operand = 1,
           .expected = 0,
           .address = operation_.address,
           .pc = pc,
           .kind = Kind::compare_exchange,
           .order = Order::seq_cst,
           .size = 4,
           .wait = Wait::until_expected,
           .role = Role::lock});
    }
  }
  WideAtomic(const WideAtomic&) = delete;
  ~WideAtomic() {
    if (running == nullptr) {
      __atomic_store_n(&is_held, false, __ATOMIC_SEQ_CST);
    } else if (running->id != observer) {
      ask({.operand = 0,
           .expected = 0,
           .address = operation_.address,
           .pc = operation_.pc,
           .kind = Kind::store,
           .order = Order::seq_cst,
           .size = 4,
           .role = Role::unlock});
    }
  }

  void copy(void* to, const void* from, std::size_t size) const {
    note_copy(to, from, size, operation_.pc);
    std::memmove(to, from, size);
  }

 private:
  static inline bool is_held = false;
  Operation operation_;
};

}  // namespace

// Notes what a function touches, then calls it. The name is set apart because C++ overloads some.
#define WATCHED(Result, name, parameters, arguments, noting)       \
  EXPORTED Result watched_##name parameters asm(#name);            \
  Result watched_##name parameters {                               \
    if (const Address caller = CALLER; is_program(caller)) noting; \
    return REAL_AS(Result(*) parameters, #name) arguments;         \
  }

WATCHED(void*, memcpy, (void* to, const void* from, std::size_t size), (to, from, size),
        note_copy(to, from, size, caller))
WATCHED(void*, memmove, (void* to, const void* from, std::size_t size), (to, from, size),
        note_copy(to, from, size, caller))
WATCHED(void*, memset, (void* to, int byte, std::size_t size), (to, byte, size),
        note_write(to, size, caller))
WATCHED(int, memcmp, (const void* left, const void* right, std::size_t size), (left, right, size),
        note_comparison(left, right, size, caller))
WATCHED(int, bcmp, (const void* left, const void* right, std::size_t size), (left, right, size),
        note_comparison(left, right, size, caller))
WATCHED(std::size_t, strlen, (const char* text), (text), note_read(text, extent_of(text), caller))
WATCHED(int, puts, (const char* text), (text), note_read(text, extent_of(text), caller))
WATCHED(int, fputs, (const char* text, std::FILE* stream), (text, stream),
        note_read(text, extent_of(text), caller))
WATCHED(std::size_t, fwrite,
        (const void* from, std::size_t size, std::size_t count, std::FILE* stream),
        (from, size, count, stream), note_read(from, size* count, caller))
WATCHED(void*, memchr, (const char* from, int byte, std::size_t size), (from, byte, size),
        note_search(from, byte, size, caller))
WATCHED(char*, strchr, (const char* text, int byte), (text, byte),
        note_search(text, byte, extent_of(text), caller))
WATCHED(char*, strncat, (char* to, const char* from, std::size_t most), (to, from, most),
        note_copy(to + length_of(to), from, extent_of(from, most), caller))
WATCHED(void, qsort, (void* items, std::size_t count, std::size_t size, void* compare),
        (items, count, size, compare), note_write(items, count* size, caller))
WATCHED(int, rand_r, (unsigned* state), (state), note_write(state, sizeof *state, caller))
WATCHED(double, erand48, (short* state), (state), note_write(state, 3 * sizeof *state, caller))
WATCHED(long, nrand48, (short* state), (state), note_write(state, 3 * sizeof *state, caller))
WATCHED(int, strcmp, (const char* left, const char* right), (left, right),
        note_text_comparison(left, right, SIZE_MAX, caller))
WATCHED(int, strncmp, (const char* left, const char* right, std::size_t most), (left, right, most),
        note_text_comparison(left, right, most, caller))
WATCHED(char*, strcpy, (char* to, const char* from), (to, from),
        note_copy(to, from, extent_of(from), caller))
WATCHED(char*, stpcpy, (char* to, const char* from), (to, from),
        note_copy(to, from, extent_of(from), caller))
WATCHED(char*, strcat, (char* to, const char* from), (to, from),
        note_copy(to + length_of(to), from, extent_of(from), caller))
WATCHED(char*, strncpy, (char* to, const char* from, std::size_t size), (to, from, size),
        (note_read(from, extent_of(from, size), caller), note_write(to, size, caller)))

// Newer versions of clang call these instead.
EXPORTED void* __tsan_memcpy(void*, const void*, std::size_t) __attribute__((alias("memcpy")));
EXPORTED void* __tsan_memmove(void*, const void*, std::size_t) __attribute__((alias("memmove")));
EXPORTED void* __tsan_memset(void*, int, std::size_t) __attribute__((alias("memset")));

EXPORTED int vsnprintf(char* to, std::size_t size, const char* format, va_list arguments) noexcept {
  return print_into(to, size, format, arguments, CALLER);
}

EXPORTED int snprintf(char* to, std::size_t size, const char* format, ...) noexcept {
  va_list arguments;
  va_start(arguments, format);
  const int length = print_into(to, size, format, arguments, CALLER);
  va_end(arguments);
  return length;
}

EXPORTED int sprintf(char* to, const char* format, ...) noexcept {
  va_list arguments;
  va_start(arguments, format);
  const int length = print_into(to, INT_MAX, format, arguments, CALLER);
  va_end(arguments);
  return length;
}

// These allocate for the program, so what they return must be in its heap.
EXPORTED char* strdup(const char* text) noexcept {
  return duplicate(text, length_of(text), CALLER);
}
EXPORTED char* strndup(const char* text, std::size_t most) noexcept {
  return duplicate(text, length_of(text, most), CALLER);
}

EXPORTED void load_wide(std::size_t size, void* object, void* result, int) asm("__atomic_load");
void load_wide(std::size_t size, void* object, void* result, int) {
  WideAtomic(object, CALLER).copy(result, object, size);
}

EXPORTED void store_wide(std::size_t size, void* object, void* value, int) asm("__atomic_store");
void store_wide(std::size_t size, void* object, void* value, int) {
  WideAtomic(object, CALLER).copy(object, value, size);
}

EXPORTED void exchange_wide(std::size_t size, char* object, char* value, char* result,
                            int) asm("__atomic_exchange");
void exchange_wide(std::size_t size, char* object, char* value, char* result, int) {
  const WideAtomic atomic(object, CALLER);
  atomic.copy(result, value, size);
  note_write(object, size, CALLER);
  std::swap_ranges(object, object + size, result);
}

EXPORTED bool compare_exchange_wide(std::size_t size, void* object, void* expected, void* desired,
                                    int, int) asm("__atomic_compare_exchange");
bool compare_exchange_wide(std::size_t size, void* object, void* expected, void* desired, int,
                           int) {
  const WideAtomic atomic(object, CALLER);
  const bool matches = std::memcmp(object, expected, size) == 0;
  matches ? atomic.copy(object, desired, size) : atomic.copy(expected, object, size);
  return matches;
}

}  // namespace seriatim::runtime
