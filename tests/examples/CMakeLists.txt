find_package(Python3 REQUIRED)

add_test(NAME Examples.Level COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_level.py)
set_tests_properties(Examples.Level PROPERTIES
    ENVIRONMENT "KILN_EXAMPLE=$<TARGET_FILE:example_level>;KILN_ASSETS=$<TARGET_PROPERTY:example_level,BINARY_DIR>")
