seriatim_library(system
  SOURCES budget.cpp descriptor.cpp files.cpp interrupt.cpp process.cpp
  PUBLIC Threads::Threads
  PRIVATE fmt::fmt)
