kiln_layer(write
    SOURCES
        compress_model.cpp container.cpp encode_vertices.cpp mesh_extras.cpp track_codes.cpp vertex_layout.cpp
        write_bones.cpp write_clip.cpp write_model.cpp
    PUBLIC kiln_scene
    PRIVATE kiln_format meshoptimizer::meshoptimizer)
