add_library(seriatim_check_reference STATIC reference.cpp)
seriatim_own_code(seriatim_check_reference)
target_link_libraries(seriatim_check_reference PUBLIC seriatim::history seriatim_test_support)

seriatim_test(check
  SOURCES command_test.cpp differential_test.cpp library_test.cpp public_test.cpp
  LINK seriatim::check seriatim_check_reference)
add_dependencies(check_test seriatim_cli)
