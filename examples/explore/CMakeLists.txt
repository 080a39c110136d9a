# The other examples are whole programs, which tests/runtime explores.
if(TARGET seriatim::explore)
  seriatim_add_explored_test(account_test SOURCES account_test.cpp GTEST)
  set_target_properties(account_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
endif()
