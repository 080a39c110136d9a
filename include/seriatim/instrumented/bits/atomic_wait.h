// libstdc++ tests a condition 16 times before each futex wait. A failed test changes nothing, so
// one stands for them all. Overload resolution prefers this constrained template to the library's.
#pragma once
#pragma GCC system_header

#if defined(__cpp_concepts) && _GLIBCXX_RELEASE <= 15
namespace std::__detail {

struct __default_spin_policy;

template <typename _Pred, typename _Spin = __default_spin_policy>
  requires true
bool __atomic_spin(_Pred& __pred, _Spin = _Spin{}) noexcept {
  return __pred();
}

}  // namespace std::__detail
#endif

#include_next <bits/atomic_wait.h>
