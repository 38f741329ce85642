find_package(GTest REQUIRED)
include(GoogleTest)

# Tests take longer to optimise than to run.
add_compile_options($<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

add_subdirectory(support)

function(kiln_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE test_support ${arg_LINK})
    target_precompile_headers(test_${name} REUSE_FROM test_support)
    gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(base)
add_subdirectory(runtime)
add_subdirectory(animation)
if(WIN32)
    add_subdirectory(windows)
    return()  # The rest need a POSIX shell, or test what is the same everywhere.
endif()

add_subdirectory(import/fbx)
add_subdirectory(import/obj)
add_subdirectory(embedding)
add_subdirectory(builds)
add_subdirectory(cli)
add_subdirectory(process)
add_subdirectory(shaders)
add_subdirectory(shipping)
add_subdirectory(texture)
add_subdirectory(write)
add_subdirectory(classic)
add_subdirectory(exchange)
if(KILN_VIEWER)
    add_subdirectory(viewer)
endif()
