kiln_layer(process
    SOURCES
        clean_names.cpp convert_space.cpp drop_unused.cpp make_normals.cpp make_tangents.cpp measure_bounds.cpp
        merge_slots.cpp name_materials.cpp order.cpp split_by_node.cpp triangulate.cpp weld.cpp
        tools/corner_tangents.cpp tools/ear_clip.cpp tools/fans.cpp tools/group_by.cpp tools/vertices.cpp
    PUBLIC kiln_scene
    PRIVATE highway_headers meshoptimizer::meshoptimizer)
target_include_directories(kiln_process PRIVATE .)
