kiln_test(packs
    SOURCES assets_test.cpp commands_test.cpp format_test.cpp writer_test.cpp ../runtime/count_allocations.cpp
    LINK test_command test_use kiln_build kiln_write kiln_format kiln::decompress xxhash_headers)
