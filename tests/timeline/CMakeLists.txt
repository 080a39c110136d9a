add_executable(sample_pages sample_pages.cpp)
seriatim_own_code(sample_pages)
target_link_libraries(sample_pages PRIVATE seriatim::timeline)
set_target_properties(sample_pages PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_test(NAME timeline.page COMMAND node --test tests/page.test.mjs
         WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/web")
set_tests_properties(timeline.page PROPERTIES
                     ENVIRONMENT "SAMPLE_PAGES=$<TARGET_FILE:sample_pages>" TIMEOUT 600)
