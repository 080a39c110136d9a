// The C library's functions that read and write the program's memory, and libatomic's.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cwchar>

#include "runtime/interpose/watched.hpp"

namespace seriatim::runtime {

namespace {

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

// Up to and with the byte at which a search of a text stopped, or else all of it.
void note_text_up_to(const char* text, const char* stop, Address caller) {
  stop != nullptr ? note_read(text, stop - text + 1, caller) : note_text(text, caller);
}

void note_caseless_comparison(const char* left, const char* right, std::size_t most,
                              Address caller) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::size_t same = 0;
  while (same < most && lower(left[same]) == lower(right[same]) && left[same] != 0) ++same;
  note_comparison(left, right, std::min(same + 1, most), caller);
}

// A token is cut from its text with a terminator, and `rest` moves past it.
void note_token(char* token, char** rest, Address caller) {
  note_change(rest, sizeof *rest, caller);
  if (token == nullptr) return;
  note_text(token, caller);
  if (char* end = token + length_of(token); *rest > end) note_change(end, 1, caller);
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
WATCHED(std::size_t, strlen, (const char* text), (text), note_text(text, caller))
WATCHED(int, puts, (const char* text), (text), note_text(text, caller))
WATCHED(int, fputs, (const char* text, std::FILE* stream), (text, stream), note_text(text, caller))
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
WATCHED(void*, mempcpy, (void* to, const void* from, std::size_t size), (to, from, size),
        note_copy(to, from, size, caller))
WATCHED(void, bcopy, (const void* from, void* to, std::size_t size), (from, to, size),
        note_copy(to, from, size, caller))
WATCHED(void, bzero, (void* to, std::size_t size), (to, size), note_write(to, size, caller))
WATCHED(void, explicit_bzero, (void* to, std::size_t size), (to, size),
        note_write(to, size, caller))
WATCHED(std::size_t, strnlen, (const char* text, std::size_t most), (text, most),
        note_text(text, caller, most))
WATCHED(char*, strrchr, (const char* text, int byte), (text, byte), note_text(text, caller))
WATCHED(void, perror, (const char* text), (text), note_text(text, caller))
WATCHED(int, strcasecmp, (const char* left, const char* right), (left, right),
        note_caseless_comparison(left, right, SIZE_MAX, caller))
WATCHED(int, strncasecmp, (const char* left, const char* right, std::size_t most),
        (left, right, most), note_caseless_comparison(left, right, most, caller))
WATCHED(void, qsort_r,
        (void* items, std::size_t count, std::size_t size, void* compare, void* context),
        (items, count, size, compare, context), note_write(items, count* size, caller))
WATCHED(void*, wmemcpy, (void* to, const void* from, std::size_t count), (to, from, count),
        note_copy(to, from, count * sizeof(wchar_t), caller))
WATCHED(void*, wmemmove, (void* to, const void* from, std::size_t count), (to, from, count),
        note_copy(to, from, count * sizeof(wchar_t), caller))
WATCHED(void*, wmemset, (void* to, wchar_t letter, std::size_t count), (to, letter, count),
        note_write(to, count * sizeof(wchar_t), caller))
WATCHED(int, wmemcmp, (const void* left, const void* right, std::size_t count),
        (left, right, count), note_comparison(left, right, count * sizeof(wchar_t), caller))
WATCHED_AFTER(std::size_t, wcslen, (const wchar_t* text), (text),
              note_read(text, (result + 1) * sizeof *text, caller))
WATCHED_AFTER(char*, strstr, (const char* text, const char* part), (text, part),
              (note_text(text, caller,
                         result != nullptr ? result - text + length_of(part) : SIZE_MAX),
               note_text(part, caller)))
WATCHED_AFTER(char*, strpbrk, (const char* text, const char* set), (text, set),
              (note_text_up_to(text, result, caller), note_text(set, caller)))
WATCHED_AFTER(std::size_t, strspn, (const char* text, const char* set), (text, set),
              (note_text_up_to(text, text + result, caller), note_text(set, caller)))
WATCHED_AFTER(std::size_t, strcspn, (const char* text, const char* set), (text, set),
              (note_text_up_to(text, text + result, caller), note_text(set, caller)))
WATCHED_AFTER(char*, strtok_r, (char* text, const char* set, char** rest), (text, set, rest),
              note_token(result, rest, caller))
WATCHED_AFTER(char*, strsep, (char** rest, const char* set), (rest, set),
              note_token(result, rest, caller))

// Newer versions of clang call these instead.
EXPORTED void* __tsan_memcpy(void*, const void*, std::size_t) __attribute__((alias("memcpy")));
EXPORTED void* __tsan_memmove(void*, const void*, std::size_t) __attribute__((alias("memmove")));
EXPORTED void* __tsan_memset(void*, int, std::size_t) __attribute__((alias("memset")));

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
