seriatim_test(objects SOURCES pieces_test.cpp LINK seriatim::objects)

if(TARGET seriatim::explore)
  # Instrumented, the oracle would be slow for nothing.
  add_library(unreduced_search STATIC unreduced.cpp)
  seriatim_own_code(unreduced_search)
  target_link_libraries(unreduced_search PRIVATE seriatim_test_support)
  seriatim_test(explored_objects SOURCES explored_test.cpp
                LINK seriatim::objects seriatim::explore unreduced_search)
endif()
