kiln_layer(import
    SOURCES common/keyframes.cpp common/placement.cpp common/text_input.cpp common/vertex_values.cpp
    PUBLIC kiln_scene
    PRIVATE FastFloat::fast_float PkgConfig::deflate)
target_include_directories(kiln_import PRIVATE .)
add_subdirectory(assimp)
add_subdirectory(classic)
add_subdirectory(fbx)
add_subdirectory(gltf)
add_subdirectory(obj)
