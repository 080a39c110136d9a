add_library(seriatim_search STATIC
  consistency.cpp estimate.cpp execution.cpp frontier.cpp graph.cpp interleaving.cpp loops.cpp revisits.cpp
  schedules.cpp search.cpp)
seriatim_own_code(seriatim_search)
