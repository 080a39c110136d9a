add_library(seriatim_test_support STATIC support.cpp)
seriatim_own_code(seriatim_test_support)
target_include_directories(seriatim_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(seriatim_test_support PUBLIC seriatim::system GTest::gtest)
target_compile_definitions(seriatim_test_support PRIVATE
  SERIATIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SERIATIM_BUILD_DIR="${PROJECT_BINARY_DIR}"
  SERIATIM_SHARED_DIR="${SERIATIM_SHARED_DIR}")
