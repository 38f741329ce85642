kiln_test(fbx
    SOURCES support.cpp animation_test.cpp curves_test.cpp deform_test.cpp file_test.cpp geometry_test.cpp
        materials_test.cpp nodes_test.cpp
    LINK kiln_import PkgConfig::deflate)
