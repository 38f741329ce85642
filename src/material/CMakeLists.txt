kiln_layer(material
    SOURCES
        alpha_mode.cpp edit_file.cpp fields.cpp find_images.cpp gpu_textures.cpp image_search.cpp merge.cpp
        provenance.cpp settle_green.cpp texture_scheduler.cpp
        xml/cooked_element.cpp xml/document.cpp xml/edit.cpp xml/read.cpp xml/write.cpp
    PUBLIC kiln_inputs kiln_scene kiln_texture
    PRIVATE pugixml::pugixml)
