kiln_test(runtime SOURCES count_allocations.cpp lanes_test.cpp runtime_test.cpp LINK test_models test_use kiln_format xxhash_headers)
