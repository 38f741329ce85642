kiln_test(runtime SOURCES count_allocations.cpp runtime_test.cpp LINK test_models kiln_format xxhash_headers)
