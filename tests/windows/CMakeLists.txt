# The Python files here run these under Wine.
kiln_test(windows SOURCES system_windows.cpp LINK kiln_base kiln::runtime)

add_executable(test_single_header single_header_windows.cpp)
target_include_directories(test_single_header PRIVATE ${PROJECT_BINARY_DIR}/single-header)
add_dependencies(test_single_header single_header)
target_link_options(test_single_header PRIVATE $<$<BOOL:${MINGW}>:-municode>)

add_executable(test_single_header_cook cook_windows.cpp)
target_include_directories(test_single_header_cook PRIVATE ${PROJECT_BINARY_DIR}/single-header)
target_compile_definitions(test_single_header_cook PRIVATE KILN_IMPLEMENTATION KILN_COOK)
add_dependencies(test_single_header_cook single_header)
