kiln_test(classic
    SOURCES engine.cpp output_test.cpp project_test.cpp source_test.cpp
    LINK test_command test_fbx_files pugixml::pugixml)
target_include_directories(test_classic SYSTEM PRIVATE ${STB_INCLUDE_DIR})
