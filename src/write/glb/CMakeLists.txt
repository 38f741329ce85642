add_library(kiln_write_glb OBJECT
    animations.cpp document.cpp materials.cpp meshes.cpp nodes.cpp skins.cpp vertices.cpp write_glb.cpp)
target_include_directories(kiln_write_glb PRIVATE ../include)
target_link_libraries(kiln_write_glb PRIVATE kiln_scene nlohmann_json::nlohmann_json)
# Nothing here is hot, and the JSON library takes three times as long to compile at full optimisation.
target_compile_options(kiln_write_glb PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)
target_sources(kiln_write PRIVATE $<TARGET_OBJECTS:kiln_write_glb>)
