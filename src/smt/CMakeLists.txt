find_package(absl REQUIRED)
find_path(SERIATIM_XXHASH_DIR xxhash.h REQUIRED)

seriatim_library(smt
  SOURCES cache.cpp exists.cpp model.cpp pools.cpp rewrite.cpp script.cpp simplify.cpp solver.cpp
          solver_pool.cpp term.cpp thread.cpp
  PRIVATE seriatim::report seriatim::system absl::flat_hash_map absl::flat_hash_set fmt::fmt
          Threads::Threads)
target_include_directories(seriatim_smt SYSTEM PRIVATE "${SERIATIM_XXHASH_DIR}")
