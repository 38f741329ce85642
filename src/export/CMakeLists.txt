kiln_layer(export
    SOURCES
        glb_maps.cpp write_obj.cpp
        glb/animations.cpp glb/document.cpp glb/materials.cpp glb/meshes.cpp glb/nodes.cpp glb/skins.cpp
        glb/vertices.cpp glb/write_glb.cpp
    PUBLIC kiln_scene
    PRIVATE kiln_material nlohmann_json::nlohmann_json)
