find_package(GTest REQUIRED)
include(GoogleTest)

# Tests take longer to optimise than to run.
add_compile_options($<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_link_libraries(test_support INTERFACE GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support INTERFACE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(kiln_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE test_support ${arg_LINK})
    target_precompile_headers(test_${name} PRIVATE <gmock/gmock.h>)
    gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST)
endfunction()

foreach(folder import/fbx import/obj)
    add_subdirectory(${folder})
endforeach()
