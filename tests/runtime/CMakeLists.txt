kiln_test(runtime SOURCES count_allocations.cpp lanes_test.cpp native_lanes_test.cpp runtime_test.cpp LINK test_models test_use kiln_format xxhash_headers)
if(NOT WIN32)  # These tests fork.
    target_sources(test_runtime PRIVATE failures_test.cpp)
endif()
