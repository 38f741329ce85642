target_sources(kiln_import PRIVATE
    accessors.cpp animations.cpp buffer_views.cpp colliders.cpp container.cpp document.cpp draco_decoder.cpp
    draco_meshes.cpp import_gltf.cpp json.cpp level.cpp materials.cpp meshes.cpp nodes.cpp pointers.cpp
    primitives.cpp schema.cpp)
target_link_libraries(kiln_import PRIVATE external::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
# Only these include Draco and the JSON parser. They compile alone, so that an edit to a neighbour spares those headers.
set_source_files_properties(draco_decoder.cpp json.cpp TARGET_DIRECTORY kiln_import
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
