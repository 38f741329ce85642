kiln_layer(export
    PUBLIC kiln_scene
    PRIVATE kiln_material nlohmann_json::nlohmann_json)
