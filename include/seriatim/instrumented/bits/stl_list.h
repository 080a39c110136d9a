// libstdc++ links and unlinks a list's nodes in the library. These definitions are instrumented.
#pragma once
#pragma GCC system_header

#include_next <bits/stl_list.h>

#if _GLIBCXX_RELEASE <= 15

inline void std::__detail::_List_node_base::_M_hook(_List_node_base* const __after)
    _GLIBCXX_USE_NOEXCEPT {
  _M_prev = __after->_M_prev;
  _M_next = __after;
  _M_next->_M_prev = _M_prev->_M_next = this;
}

inline void std::__detail::_List_node_base::_M_unhook() _GLIBCXX_USE_NOEXCEPT {
  _M_next->_M_prev = _M_prev;
  _M_prev->_M_next = _M_next;
}

inline void std::__detail::_List_node_base::_M_transfer(
    _List_node_base* const __first, _List_node_base* const __end) _GLIBCXX_USE_NOEXCEPT {
  for (_List_node_base* __node = __first; __node != __end && this != __end;) {
    _List_node_base* const __moved = __node;
    __node = __node->_M_next;
    __moved->_M_unhook();
    __moved->_M_hook(this);
  }
}

inline void std::__detail::_List_node_base::_M_reverse() _GLIBCXX_USE_NOEXCEPT {
  for (_List_node_base* const __last = _M_prev; __last != this && __last != _M_next;) {
    _List_node_base* const __first = _M_next;
    __first->_M_unhook();
    __first->_M_hook(__last->_M_next);
  }
}

inline void std::__detail::_List_node_base::swap(_List_node_base& __a,
                                                 _List_node_base& __b) _GLIBCXX_USE_NOEXCEPT {
  if (&__a == &__b) return;
  _List_node_base __spare;
  __spare._M_next = __spare._M_prev = &__spare;
  __spare._M_transfer(__a._M_next, &__a);
  __a._M_transfer(__b._M_next, &__b);
  __b._M_transfer(__spare._M_next, &__spare);
}

#endif
