# How Seriatim's own targets are declared. Nothing set here reaches a project that uses them.

# The build tree mirrors an installation, so that programs find their files the same way in both.
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)

if(SERIATIM_SANITIZE)
  add_compile_options(-fsanitize=${SERIATIM_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SERIATIM_SANITIZE})
endif()

# A project that embeds Seriatim builds only what it uses, and its debug builds still search fast.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-O2)
  if(NOT SERIATIM_INSTALL AND NOT SERIATIM_TESTS)
    set(only_if_used EXCLUDE_FROM_ALL)
  endif()
endif()

# Where scripts/setup puts a recent Z3. It is linked, not copied, because it has libraries beside it.
if(EXISTS "${PROJECT_SOURCE_DIR}/build/z3/bin/z3")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/seriatim")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/build/z3/bin/z3" "${PROJECT_BINARY_DIR}/libexec/seriatim/z3" SYMBOLIC)
endif()

function(seriatim_add_folders parent)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${parent}/${folder} ${only_if_used})
  endforeach()
endfunction()

# Gives a target our warnings and the headers under src/.
function(seriatim_own_code target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>
                                           $<$<BOOL:${SERIATIM_WERROR}>:-Werror>)
endfunction()

# seriatim_library(NAME [SHARED] SOURCES ... [PUBLIC targets...] [PRIVATE targets...])
# declares seriatim_NAME, known to others as seriatim::NAME, and installs it.
function(seriatim_library name)
  cmake_parse_arguments(arg "SHARED" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(target seriatim_${name})
  if(arg_SHARED)
    add_library(${target} SHARED ${arg_SOURCES})
  else()
    add_library(${target} STATIC ${arg_SOURCES})
  endif()
  seriatim_own_code(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                              "$<INSTALL_INTERFACE:include>")
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  seriatim_export(${target} ${name})
endfunction()

# Makes a target known as seriatim::NAME, both in this build and once installed.
function(seriatim_export target name)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(seriatim::${name} ALIAS ${target})
  else()
    add_library(seriatim::${name} ALIAS ${target})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(SERIATIM_INSTALL)
    install(TARGETS ${target} EXPORT seriatim-${part})
  endif()
endfunction()

# seriatim_example(NAME SOURCES ... LINK targets...) builds a program into examples/, as a user would.
function(seriatim_example name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(example_${name} ${arg_SOURCES})
  seriatim_own_code(example_${name})
  target_link_libraries(example_${name} PRIVATE ${arg_LINK})
  set_target_properties(example_${name} PROPERTIES
                        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
endfunction()
