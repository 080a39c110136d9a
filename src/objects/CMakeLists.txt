# It calls seriatim::explore but does not link it, which would instrument a program that only stresses.
seriatim_library(objects
  SOURCES debugging.cpp exploration.cpp judge.cpp perform.cpp results.cpp scenario.cpp specification.cpp stress.cpp
          timings.cpp
  PUBLIC seriatim::check
  PRIVATE seriatim::report seriatim::system fmt::fmt)
# Traces should show the user's lines, not this driver's.
set_source_files_properties(perform.cpp PROPERTIES COMPILE_OPTIONS -g0)
