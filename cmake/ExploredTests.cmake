# seriatim_add_explored_test(NAME SOURCES files... [LINK targets...] [OPTIONS words...] [GTEST])
#
# Builds the sources for exploration and adds them to CTest. Without GTEST they are a whole program,
# which `seriatim explore OPTIONS` explores. With it they are GoogleTest tests that start their own
# explorations, and each becomes a CTest test.
function(seriatim_add_explored_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GTEST" "" "SOURCES;LINK;OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS OR (arg_GTEST AND arg_OPTIONS))
    message(FATAL_ERROR "usage: seriatim_add_explored_test(NAME SOURCES files... [LINK targets...] "
                        "[OPTIONS words... | GTEST])")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} seriatim::explore)
  if(arg_GTEST)
    if(NOT TARGET GTest::gtest_main)
      find_package(GTest REQUIRED)
    endif()
    include(GoogleTest)
    target_link_libraries(${name} PRIVATE GTest::gtest_main)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
  else()
    add_test(NAME ${name} COMMAND seriatim::cli explore ${arg_OPTIONS} "$<TARGET_FILE:${name}>")
    # A project that embeds Seriatim builds only what it uses.
    get_target_property(cli seriatim::cli ALIASED_TARGET)
    if(cli)
      add_dependencies(${name} ${cli})
    endif()
  endif()
endfunction()
