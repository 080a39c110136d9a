add_test(NAME cli COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/cli_test.py")
set_tests_properties(cli PROPERTIES TIMEOUT 600 ENVIRONMENT "SERIATIM=$<TARGET_FILE:seriatim_cli>")
