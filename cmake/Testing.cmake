enable_testing()
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(SERIATIM_SHARED_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Public histories and programs; tests that read them are skipped without it")

# seriatim_test(NAME SOURCES ... [LINK targets...]) builds one GoogleTest program into tests/.
function(seriatim_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  set(target ${name}_test)
  add_executable(${target} ${arg_SOURCES})
  seriatim_own_code(${target})
  target_link_libraries(${target} PRIVATE ${arg_LINK} seriatim_test_support GTest::gtest_main)
  # Optimising test bodies costs more time than it saves.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  gtest_discover_tests(${target} TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
