file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_test(NAME docs.${name}
           COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_page.py" "${page}" "${PROJECT_BINARY_DIR}")
  set_tests_properties(docs.${name} PROPERTIES TIMEOUT 600)
endforeach()
