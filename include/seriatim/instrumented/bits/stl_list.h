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

#endif
