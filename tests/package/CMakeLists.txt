# Building the embedded copy repeats most of this build, so it is only configured unless asked for:
#   tests/package/consume.sh build/release --build-embedded
add_test(NAME package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consume.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(package PROPERTIES TIMEOUT 900)
