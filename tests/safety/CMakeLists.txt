kiln_test(safety SOURCES limits_test.cpp names_test.cpp properties_test.cpp
    LINK test_command test_fbx_files test_models test_use pugixml::pugixml)
