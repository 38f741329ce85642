target_sources(kiln_import PRIVATE
    accessors.cpp animations.cpp container.cpp document.cpp import_gltf.cpp materials.cpp meshes.cpp nodes.cpp
    primitives.cpp views.cpp)
target_link_libraries(kiln_import PRIVATE meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json tinygltf_headers)
# It holds tinygltf and the JSON parser, which take three times as long to compile at full optimisation.
set_source_files_properties(document.cpp TARGET_DIRECTORY kiln_import PROPERTIES
    COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)
