kiln_layer(write
    SOURCES container.cpp vertex_layout.cpp write_bones.cpp write_clip.cpp write_material_xml.cpp write_model.cpp
        write_obj.cpp
        compress_model.cpp encode_vertices.cpp mesh_extras.cpp
        edit_material_xml.cpp material_document.cpp read_material_xml.cpp
        classic/arrange.cpp classic/write_clip.cpp classic/write_mesh.cpp
    PUBLIC kiln_scene
    PRIVATE kiln_format meshoptimizer::meshoptimizer pugixml::pugixml)
add_subdirectory(glb)
