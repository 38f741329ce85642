kiln_layer(import
    SOURCES common/placement.cpp common/text_input.cpp
    PUBLIC kiln_scene
    PRIVATE FastFloat::fast_float PkgConfig::deflate)
target_include_directories(kiln_import PRIVATE .)
add_subdirectory(classic)
add_subdirectory(fbx)
add_subdirectory(obj)
