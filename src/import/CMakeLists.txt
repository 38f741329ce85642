kiln_layer(import SOURCES common/text_input.cpp PUBLIC kiln_scene PRIVATE FastFloat::fast_float PkgConfig::deflate)
target_include_directories(kiln_import PRIVATE .)
add_subdirectory(fbx)
add_subdirectory(obj)
