kiln_layer(import
    SOURCES
        source_formats.cpp
        common/decimals.cpp common/driven_values.cpp common/far_meshes.cpp common/frame_times.cpp common/keyframes.cpp
        common/line_shapes.cpp common/optics.cpp common/placement.cpp common/properties.cpp common/shape_table.cpp
        common/subdivide_frames.cpp common/text_input.cpp common/uri.cpp common/vertex_values.cpp common/visibility.cpp
        native/import_native.cpp native/open_cooked.cpp
    PUBLIC kiln_inputs kiln_scene
    PRIVATE kiln_material highway_headers kiln::decompress FastFloat::fast_float external::deflate)

add_subdirectory(assimp)
add_subdirectory(collada)
add_subdirectory(fbx)
add_subdirectory(gltf)
add_subdirectory(obj)
add_subdirectory(ply)
