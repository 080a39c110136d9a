// What -fsanitize=thread makes the compiler call. Each atomic hook ends in a tail call, so that the
// suspended thread's state is the program's own and nothing else.
#include "runtime/interpose/interpose.hpp"
#include "runtime/session/start.hpp"

namespace seriatim::runtime {

namespace {

constexpr auto reading = PlainAccess::Kind::read;
constexpr auto writing = PlainAccess::Kind::write;

// Compilers keep flags in the high bits.
Order order_of(int number) { return std::max(static_cast<Order>(number & 7), weakest_order); }

// Outside an exploration, every operation is a seq_cst compare-exchange. Returns what it found.
template <class T>
[[gnu::noinline]] T natively(volatile T* address, Kind kind, Arithmetic arithmetic, T operand,
                             T expected) {
  const Operation operation{.operand = operand,
                            .expected = expected,
                            .kind = kind,
                            .size = sizeof(T),
                            .arithmetic = arithmetic};
  while (true) {
    T found;
    if constexpr (sizeof(T) == 16) {
      found = __sync_val_compare_and_swap(address, 0, 0);
    } else {
      found = __atomic_load_n(address, __ATOMIC_SEQ_CST);
    }
    if (!operation.writes(found, 0)) return found;
    if (__sync_bool_compare_and_swap(address, found, static_cast<T>(operation.written(found, 0))))
      return found;
  }
}

template <class T>
[[gnu::always_inline]] inline void prepare(Thread& thread, volatile T* address, Kind kind,
                                           Arithmetic arithmetic, T operand, int order,
                                           Address pc) {
  touch(address);
  thread.operation = {operand,        0,         address_of(address), pc, kind, order_of(order),
                      Order::relaxed, sizeof(T), arithmetic};
}

template <class T>
[[gnu::always_inline]] inline T access(volatile T* address, Kind kind, Arithmetic arithmetic,
                                       T operand, int order, Address pc) {
  if (running == nullptr) return natively<T>(address, kind, arithmetic, operand, 0);
  prepare(*running, address, kind, arithmetic, operand, order, pc);
  return suspend_for(operand);
}

template <class T>
[[gnu::always_inline]] inline void prepare_compare_exchange(volatile T* address, T expected,
                                                            T desired, int success, int failure,
                                                            Address pc) {
  Thread& thread = *running;
  prepare(thread, address, Kind::compare_exchange, Arithmetic::exchange, desired, success, pc);
  thread.operation.expected = expected;
  thread.operation.failure_order = order_of(failure);
}

template <class T>
[[gnu::noinline]] int compare_exchange_natively(volatile T* address, T* expected, T desired) {
  const T found =
      natively(address, Kind::compare_exchange, Arithmetic::exchange, desired, *expected);
  if (found == *expected) return 1;
  *expected = found;
  return 0;
}

template <class T>
[[gnu::always_inline]] inline int compare_exchange(volatile T* address, T* expected, T desired,
                                                   int success, int failure, std::uint8_t traits,
                                                   Address pc) {
  if (running == nullptr) return compare_exchange_natively(address, expected, desired);
  prepare_compare_exchange(address, *expected, desired, success, failure, pc);
  running->operation.traits = traits;
  running->arguments[0] = address_of(expected);
  return suspend_for(0);
}

template <class T>
[[gnu::always_inline]] inline T compare_exchange_value(volatile T* address, T expected, T desired,
                                                       int success, int failure, Address pc) {
  if (running == nullptr)
    return natively(address, Kind::compare_exchange, Arithmetic::exchange, desired, expected);
  prepare_compare_exchange(address, expected, desired, success, failure, pc);
  running->arguments[0] = 0;
  return suspend_for(desired);
}

}  // namespace

void note_read(const void* pointer, std::size_t size, Address pc) {
  if (size != 0) note_access(pointer, size, reading, pc);
}
void note_write(const void* pointer, std::size_t size, Address pc) {
  if (size != 0) note_access(pointer, size, writing, pc);
}

#define UPDATE_HOOK(bits, T, name, arithmetic)                                            \
  EXPORTED T __tsan_atomic##bits##_##name(volatile T* address, T operand, int order) {    \
    return access(address, Kind::update, Arithmetic::arithmetic, operand, order, CALLER); \
  }

#define COMPARE_EXCHANGE_HOOK(bits, T, strength, traits)                                   \
  EXPORTED int __tsan_atomic##bits##_compare_exchange_##strength(                          \
      volatile T* address, T* expected, T desired, int success, int failure) {             \
    return compare_exchange(address, expected, desired, success, failure, traits, CALLER); \
  }

#define PLAIN_HOOK(name, size, kind) \
  EXPORTED void __tsan_##name(void* address) { note_access(address, size, kind, CALLER, true); }

#define HOOKS(bytes, bits, T)                                                                  \
  PLAIN_HOOK(read##bytes, bytes, reading)                                                      \
  PLAIN_HOOK(write##bytes, bytes, writing)                                                     \
  PLAIN_HOOK(unaligned_read##bytes, bytes, reading)                                            \
  PLAIN_HOOK(unaligned_write##bytes, bytes, writing)                                           \
  EXPORTED T __tsan_atomic##bits##_load(volatile T* address, int order) {                      \
    return access<T>(address, Kind::load, Arithmetic::exchange, 0, order, CALLER);             \
  }                                                                                            \
  UPDATE_HOOK(bits, T, exchange, exchange)                                                     \
  UPDATE_HOOK(bits, T, fetch_add, add)                                                         \
  UPDATE_HOOK(bits, T, fetch_sub, subtract)                                                    \
  UPDATE_HOOK(bits, T, fetch_and, bit_and)                                                     \
  UPDATE_HOOK(bits, T, fetch_or, bit_or)                                                       \
  UPDATE_HOOK(bits, T, fetch_xor, bit_xor)                                                     \
  UPDATE_HOOK(bits, T, fetch_nand, bit_nand)                                                   \
  COMPARE_EXCHANGE_HOOK(bits, T, strong, 0)                                                    \
  COMPARE_EXCHANGE_HOOK(bits, T, weak, weak_traits)                                            \
  EXPORTED T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected,       \
                                                        T desired, int success, int failure) { \
    return compare_exchange_value(address, expected, desired, success, failure, CALLER);       \
  }                                                                                            \
  EXPORTED void __tsan_atomic##bits##_store(volatile T* address, T value, int order) {         \
    access(address, Kind::store, Arithmetic::exchange, value, order, CALLER);                  \
  }

HOOKS(1, 8, std::uint8_t)
HOOKS(2, 16, std::uint16_t)
HOOKS(4, 32, std::uint32_t)
HOOKS(8, 64, std::uint64_t)
HOOKS(16, 128, Value)

// Clang's own hook cannot fail spuriously, so instrumented/prelude.h calls this instead.
EXPORTED int __seriatim_compare_exchange_weak(volatile void* address, void* expected,
                                              const void* desired, std::size_t size, int success,
                                              int failure) {
#define OF_TYPE(T)                                                                               \
  if (size == sizeof(T)) {                                                                       \
    T value;                                                                                     \
    __builtin_memcpy(&value, desired, sizeof value);                                             \
    return compare_exchange(static_cast<volatile T*>(address), static_cast<T*>(expected), value, \
                            success, failure, weak_traits, CALLER);                              \
  }
  OF_TYPE(std::uint8_t)
  OF_TYPE(std::uint16_t)
  OF_TYPE(std::uint32_t)
  OF_TYPE(std::uint64_t)
  OF_TYPE(Value)
  __builtin_trap();
}

EXPORTED void __tsan_atomic_thread_fence(int order) {
  if (running == nullptr) return __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (static_cast<Order>(order & 7) == Order::relaxed) return;
  ask({.pc = CALLER, .kind = Kind::fence, .order = order_of(order)});
}

EXPORTED void __tsan_read_range(void* address, std::size_t size) {
  note_read(address, size, CALLER);
}
EXPORTED void __tsan_write_range(void* address, std::size_t size) {
  note_write(address, size, CALLER);
}
EXPORTED void __seriatim_note_write(void*, std::size_t)
    __attribute__((alias("__tsan_write_range")));
PLAIN_HOOK(vptr_read, 8, reading)

// A destructor that stores the same table again does not race with virtual calls.
EXPORTED void __tsan_vptr_update(void** address, void* table) {
  if (*address != table) note_access(address, 8, writing, CALLER, true);
}

EXPORTED void __tsan_init() { is_instrumented = true; }

// Annotations tell ThreadSanitizer what it cannot work out. Here they would only hide races.
#define IGNORED(name) \
  EXPORTED void name() {}
IGNORED(__tsan_atomic_signal_fence)
IGNORED(__tsan_func_entry)
IGNORED(__tsan_func_exit)
IGNORED(__tsan_acquire)
IGNORED(__tsan_release)
IGNORED(__tsan_ignore_thread_begin)
IGNORED(__tsan_ignore_thread_end)
IGNORED(__tsan_mutex_create)
IGNORED(__tsan_mutex_destroy)
IGNORED(__tsan_mutex_pre_lock)
IGNORED(__tsan_mutex_post_lock)
IGNORED(__tsan_mutex_pre_unlock)
IGNORED(__tsan_mutex_post_unlock)
IGNORED(__tsan_mutex_pre_signal)
IGNORED(__tsan_mutex_post_signal)
IGNORED(AnnotateHappensBefore)
IGNORED(AnnotateHappensAfter)

}  // namespace seriatim::runtime
