// Two changes to how libstdc++ waits, so that its workings do not multiply the executions.
#pragma once
#pragma GCC system_header

#if !defined(__cpp_concepts) || _GLIBCXX_RELEASE > 15
#include_next <bits/atomic_wait.h>
#else

// It tests a condition 16 times before each futex wait. A failed test changes nothing, so one
// stands for them all. Overload resolution prefers this constrained template to the library's.
namespace std::__detail {

struct __default_spin_policy;

template <typename _Pred, typename _Spin = __default_spin_policy>
  requires true
bool __atomic_spin(_Pred& __pred, _Spin = _Spin{}) noexcept {
  return __pred();
}

}  // namespace std::__detail

// Its atomic waits share a table of counters. In an exploration they do what the standard says
// instead.
#define __atomic_wait_address __pooled_wait
#define __atomic_wait_address_v __pooled_wait_v
#define __atomic_notify_address __pooled_notify
#include_next <bits/atomic_wait.h>
#undef __atomic_wait_address
#undef __atomic_wait_address_v
#undef __atomic_notify_address

namespace std {

template <typename _Tp, typename _Pred>
void __atomic_wait_address(const _Tp* __addr, _Pred __pred) noexcept {
  if (!__seriatim_is_exploring()) return std::__pooled_wait(__addr, __pred);
  while (!__pred()) {
    __seriatim_begin_wait(__addr);
    __seriatim_end_wait(__pred());
  }
}

template <typename _Tp, typename _ValFn>
void __atomic_wait_address_v(const _Tp* __addr, _Tp __old, _ValFn __vfn) noexcept {
  if (!__seriatim_is_exploring()) return std::__pooled_wait_v(__addr, __old, __vfn);
  std::__atomic_wait_address(__addr, [&] { return !__detail::__atomic_compare(__old, __vfn()); });
}

template <typename _Tp>
void __atomic_notify_address(const _Tp* __addr, bool __all) noexcept {
  __seriatim_is_exploring() ? __seriatim_notify(__addr, __all)
                            : std::__pooled_notify(__addr, __all);
}

}  // namespace std
#endif
