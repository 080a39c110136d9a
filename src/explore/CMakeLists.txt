add_library(seriatim_search STATIC
  consistency.cpp estimate.cpp execution.cpp frontier.cpp graph.cpp interleaving.cpp loops.cpp revisits.cpp
  schedules.cpp search.cpp)
seriatim_own_code(seriatim_search)
# As one unit, its small functions can be inlined into one another.
set_target_properties(seriatim_search PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
