# The runtime replaces the allocator and switches stacks, which these two sanitizers cannot follow.
if(SERIATIM_SANITIZE MATCHES "address|thread")
  return()
endif()

find_package(zydis REQUIRED)
find_library(SERIATIM_LIBDW dw REQUIRED)

add_library(seriatim_protocol STATIC protocol.cpp)
seriatim_own_code(seriatim_protocol)

add_library(seriatim_explore_host STATIC host/supervise.cpp host/verdicts.cpp)
seriatim_own_code(seriatim_explore_host)
target_link_libraries(seriatim_explore_host PUBLIC seriatim_protocol seriatim::report seriatim::system PRIVATE fmt::fmt)

# It has its own copy of the C++ library, so that its state is apart from the program's. Where it interposes
# on that library, its own definition comes first and wins.
add_library(seriatim_runtime SHARED
  explain/diagnosis.cpp explain/names.cpp explain/recorder.cpp explain/suppressions.cpp explain/symbols.cpp
  explain/trace.cpp
  interpose/barriers.cpp interpose/c11.cpp interpose/compiled_library.cpp interpose/formats.cpp
  interpose/hooks.cpp interpose/locks.cpp interpose/memory.cpp
  interpose/process.cpp interpose/requests.cpp interpose/strings.cpp interpose/system.cpp
  interpose/threads.cpp interpose/time.cpp interpose/waits.cpp
  machine/accesses.cpp machine/checkpoints.cpp machine/fiber.cpp machine/fingerprint.cpp machine/heap.cpp
  machine/hidden_atomics.cpp
  machine/leaks.cpp machine/liveness.cpp machine/machine.cpp machine/modules.cpp machine/output.cpp
  machine/private_heap.cpp machine/shadow.cpp machine/signals.cpp machine/snapshots.cpp
  session/coordinator.cpp session/delays.cpp session/explorer.cpp session/sizing.cpp session/start.cpp
  session/workers.cpp ../system/descriptor.cpp)
seriatim_own_code(seriatim_runtime)
# What runs at every step is compiled as one unit, so that it can be inlined.
set_target_properties(seriatim_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(machine/accesses.cpp machine/checkpoints.cpp machine/fingerprint.cpp machine/machine.cpp
                            machine/shadow.cpp PROPERTIES UNITY_GROUP step)
# The hooks rely on tail calls, so they are optimised in every kind of build.
target_compile_options(seriatim_runtime PRIVATE -O2 -mcx16 -fvisibility=hidden -fno-plt -fno-stack-protector
                                                -fno-stack-clash-protection -U_FORTIFY_SOURCE)
set_source_files_properties(interpose/hooks.cpp interpose/locks.cpp interpose/system.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
target_link_options(seriatim_runtime PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-Bsymbolic
                    LINKER:-z,now LINKER:-z,defs LINKER:-z,muldefs
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_libraries(seriatim_runtime PRIVATE seriatim_search seriatim_protocol Zydis::Zydis ${SERIATIM_LIBDW})
seriatim_export(seriatim_runtime runtime)

seriatim_library(explore SHARED SOURCES host/explore.cpp PUBLIC seriatim::runtime PRIVATE seriatim_explore_host fmt::fmt)
target_link_options(seriatim_explore PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)

# How code is instrumented, both by the wrappers and by linking to seriatim::explore.
set(common_flags -mcx16 -fno-builtin -fno-optimize-sibling-calls -fno-plt -fno-lto -U_FORTIFY_SOURCE)
set(gcc_flags ${common_flags} -Wno-tsan --param=tsan-instrument-func-entry-exit=0 -mstringop-strategy=libcall)
# Clang vectorises first, and then leaves out the accesses that are wider than 16 bytes.
set(clang_flags ${common_flags} -fno-sanitize-thread-func-entry-exit -fstandalone-debug -fno-vectorize -fno-slp-vectorize)

set(headers "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>>/include/seriatim/instrumented")
set(is_gcc "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
# GCC does not instrument a call's result or arguments where it elides their copies; see gcc.specs too.
# A test whose assertions were compiled out would always hold.
target_compile_options(seriatim_explore INTERFACE -fsanitize=thread -g -UNDEBUG "-isystem${headers}" "-include${headers}/prelude.h"
                       "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-elide-constructors>"
                       "$<${is_gcc}:${gcc_flags}>" "$<$<NOT:${is_gcc}>:${clang_flags}>")
target_link_options(seriatim_explore INTERFACE LINKER:-z,now)

function(add_wrapper name language variable compiler)
  list(JOIN gcc_flags " " gcc_flags)
  list(JOIN clang_flags " " clang_flags)
  configure_file(wrapper.sh.in "${PROJECT_BINARY_DIR}/bin/${name}" @ONLY FILE_PERMISSIONS
                 OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  if(SERIATIM_INSTALL)
    install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/${name}" TYPE BIN)
  endif()
endfunction()
add_wrapper(seriatim-cc C SERIATIM_CC cc)
add_wrapper(seriatim-c++ C++ SERIATIM_CXX c++)
configure_file(gcc.specs "${PROJECT_BINARY_DIR}/lib/seriatim/gcc.specs" COPYONLY)
if(SERIATIM_INSTALL)
  install(FILES gcc.specs DESTINATION lib/seriatim)
endif()
