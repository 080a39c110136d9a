seriatim_library(check
  SOURCES check.cpp decider.cpp results.cpp task.cpp validate.cpp watch.cpp
          explain/collection_story.cpp explain/draw.cpp explain/explain.cpp explain/shrink.cpp
          explain/states.cpp
          machines/cell.cpp machines/collection.cpp machines/generic.cpp machines/insertions.cpp
          machines/members.cpp machines/tally.cpp machines/text.cpp
          models/by_name.cpp models/collections.cpp models/common.cpp models/counter.cpp
          models/key_value.cpp models/multi_register.cpp models/mutex.cpp models/register.cpp
          models/set.cpp
          monitors/cell.cpp monitors/collection.cpp monitors/heap.cpp monitors/lineage.cpp
          monitors/members.cpp monitors/queue.cpp monitors/stack.cpp monitors/deadlines.cpp
          monitors/stale_read.cpp monitors/stays.cpp monitors/tally.cpp monitors/text.cpp
          search/dead_ends.cpp search/layout.cpp search/plan.cpp search/search.cpp
          search/stack_sweep.cpp search/unfinished.cpp
  PUBLIC seriatim::history seriatim::timeline
  PRIVATE seriatim::report seriatim::system fmt::fmt)
target_compile_options(seriatim_check PRIVATE $<$<CONFIG:Release>:-O3>)
# At -O3 with assertions, g++ 12 wrongly sees an overflow inside fmt 9.
target_compile_options(seriatim_check PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
