kiln_test(shipping
    SOURCES commands_test.cpp detail_test.cpp distances.cpp files_test.cpp hard_edges_test.cpp
        large_mesh_test.cpp shapes.cpp vertex_test.cpp ../runtime/count_allocations.cpp
    LINK test_command test_use test_models kiln_format kiln::decompress meshoptimizer::meshoptimizer)
target_include_directories(test_shipping PRIVATE ${PROJECT_SOURCE_DIR}/src/process ${PROJECT_SOURCE_DIR}/src/write)
