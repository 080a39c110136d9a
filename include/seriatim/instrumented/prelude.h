/* Included before every instrumented source file. It closes the compilers' blind spots. */
#if !defined(SERIATIM_INSTRUMENTED) && !defined(__ASSEMBLER__)
#define SERIATIM_INSTRUMENTED 1
#pragma GCC system_header

/* Code that hides from ThreadSanitizer would hide its atomics from the search. */
#undef __SANITIZE_THREAD__
#define no_sanitize(...) no_sanitize("address")
#define __no_sanitize__(...) __no_sanitize__("address")
#define no_sanitize_thread no_sanitize_address
#define __no_sanitize_thread__ __no_sanitize_address__
#define disable_sanitizer_instrumentation no_sanitize_address

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __clang__

/* Clang's instrumentation does not tell a weak compare-exchange from a strong one. */
int __seriatim_compare_exchange_weak(const volatile void*, void*, const void*, __SIZE_TYPE__, int,
                                     int);

#define __SERIATIM_IS_WORD(pointer) \
  (sizeof *(pointer) <= 16 && (sizeof *(pointer) & (sizeof *(pointer)-1)) == 0)
#define __SERIATIM_WEAK(object, expected, desired, success, failure)                   \
  (__seriatim_compare_exchange_weak(object, (void*)(expected), (const void*)(desired), \
                                    sizeof *(object), success, failure) != 0)
#define __SERIATIM_WEAK_VALUE(object, expected, desired, success, failure)    \
  __extension__({                                                             \
    __typeof__(*(expected)) __seriatim_desired = (desired);                   \
    __SERIATIM_WEAK(object, expected, &__seriatim_desired, success, failure); \
  })

#define __atomic_compare_exchange(object, expected, desired, weak, success, failure) \
  ((weak) && __SERIATIM_IS_WORD(object)                                              \
       ? __SERIATIM_WEAK(object, expected, desired, success, failure)                \
       : __atomic_compare_exchange(object, expected, desired, 0, success, failure))
#define __atomic_compare_exchange_n(object, expected, desired, weak, success, failure) \
  ((weak) ? __SERIATIM_WEAK_VALUE(object, expected, desired, success, failure)         \
          : __atomic_compare_exchange_n(object, expected, desired, 0, success, failure))
#define __c11_atomic_compare_exchange_weak(object, expected, desired, success, failure) \
  (__SERIATIM_IS_WORD(object)                                                           \
       ? __SERIATIM_WEAK_VALUE(object, expected, desired, success, failure)             \
       : __c11_atomic_compare_exchange_strong(object, expected, desired, success, failure))

#else

/* Keeps shared_ptr from reading its two counts as one word. */
#define _GLIBCXX_TSAN 1

/* GCC expands its built-in copies after it has instrumented, unless they are one word long. */
#define __SERIATIM_VISIBLE(name, Source)                                                          \
  void* __seriatim_called_##name(void*, Source, __SIZE_TYPE__) __asm__(#name);                    \
  extern __inline__                                                                               \
      __attribute__((__always_inline__, __gnu_inline__, __artificial__)) void* __seriatim_##name( \
          void* __to, Source __from, __SIZE_TYPE__ __size) {                                      \
    if (sizeof(Source) == sizeof __to && __builtin_constant_p(__size) && __size <= 8 &&           \
        (__size & (__size - 1)) == 0) {                                                           \
      return __builtin_##name(__to, __from, __size);                                              \
    }                                                                                             \
    return __seriatim_called_##name(__to, __from, __size);                                        \
  }
__SERIATIM_VISIBLE(memcpy, const void*)
__SERIATIM_VISIBLE(memmove, const void*)
__SERIATIM_VISIBLE(memset, int)
#define __builtin_memcpy(...) __seriatim_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) __seriatim_memmove(__VA_ARGS__)
#define __builtin_memset(...) __seriatim_memset(__VA_ARGS__)

/* And its comparisons, which must still work in constant expressions. */
#ifdef __cplusplus
int __seriatim_called_memcmp(const void*, const void*, __SIZE_TYPE__) __asm__("memcmp");
#define __builtin_memcmp(...)                                        \
  (__builtin_is_constant_evaluated() ? __builtin_memcmp(__VA_ARGS__) \
                                     : __seriatim_called_memcmp(__VA_ARGS__))
#endif

#endif

/* For the headers beside this one. */
void __seriatim_note_write(void*, __SIZE_TYPE__);
int __seriatim_is_exploring(void);
void __seriatim_begin_wait(const volatile void*);
void __seriatim_end_wait(int);
void __seriatim_notify(const volatile void*, int);
unsigned __seriatim_new_barrier(void);
int __seriatim_arrivals_are_unordered(void);
void __seriatim_order_arrivals(void);
long __seriatim_arrive(const void*, unsigned, long, long);
void __seriatim_await(const void*, unsigned, long);

#ifdef __cplusplus
}
#endif

#endif
