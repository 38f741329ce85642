add_library(test_fbx_files STATIC support.cpp)
target_link_libraries(test_fbx_files PUBLIC test_support kiln_import PRIVATE external::deflate)
target_precompile_headers(test_fbx_files REUSE_FROM test_support)

kiln_test(fbx
    SOURCES animation_test.cpp batches_test.cpp curves_test.cpp deform_test.cpp file_test.cpp geometry_test.cpp
        inflate_test.cpp keys_test.cpp legacy_test.cpp level_test.cpp materials_test.cpp nodes_test.cpp
    LINK test_fbx_files kiln_material external::deflate)
target_include_directories(test_fbx PRIVATE ${PROJECT_SOURCE_DIR}/src/import)
