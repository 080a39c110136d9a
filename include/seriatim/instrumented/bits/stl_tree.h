// libstdc++ changes the trees of std::map and std::set in the library. Each change is made to count
// as a write to the tree's header, which every search of it reads.
#pragma once
#pragma GCC system_header

#include <bits/c++config.h>

#if _GLIBCXX_RELEASE > 15
#include_next <bits/stl_tree.h>
#else

#define _Rb_tree_insert_and_rebalance __watched_insert
#define _Rb_tree_rebalance_for_erase __watched_erase
#include_next <bits/stl_tree.h>
#undef _Rb_tree_insert_and_rebalance
#undef _Rb_tree_rebalance_for_erase

namespace std {

void _Rb_tree_insert_and_rebalance(bool, _Rb_tree_node_base*, _Rb_tree_node_base*,
                                   _Rb_tree_node_base&) throw();
_Rb_tree_node_base* _Rb_tree_rebalance_for_erase(_Rb_tree_node_base*, _Rb_tree_node_base&) throw();

inline void __watched_insert(const bool __left, _Rb_tree_node_base* __node,
                             _Rb_tree_node_base* __parent, _Rb_tree_node_base& __header) throw() {
  __seriatim_note_write(&__header, sizeof __header);
  __seriatim_note_write(__parent, sizeof *__parent);
  _Rb_tree_insert_and_rebalance(__left, __node, __parent, __header);
}

inline _Rb_tree_node_base* __watched_erase(_Rb_tree_node_base* const __node,
                                           _Rb_tree_node_base& __header) throw() {
  __seriatim_note_write(&__header, sizeof __header);
  return _Rb_tree_rebalance_for_erase(__node, __header);
}

}  // namespace std
#endif
