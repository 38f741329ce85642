kiln_test(obj
    SOURCES errors_test.cpp geometry_test.cpp materials_test.cpp numbers_test.cpp
        pieces_test.cpp shaped_lines_test.cpp structure_test.cpp
    LINK kiln_import)
target_include_directories(test_obj PRIVATE ${PROJECT_SOURCE_DIR}/src/import)
