kiln_test(collada
    SOURCES animation_test.cpp deform_test.cpp file_test.cpp geometry_test.cpp level_test.cpp materials_test.cpp
        nodes_test.cpp support.cpp ../../exchange/support.cpp
    LINK kiln_import test_command)
