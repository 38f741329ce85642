kiln_layer(build
    PUBLIC kiln_cook
    PRIVATE kiln_decompress kiln_format kiln_formats kiln_write external::uv external::zstd toml_headers xxhash_headers)
kiln_optimize_lightly(kiln_build project/project_file.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/tool_version.cmake)
kiln_tool_version(kiln_build)

# kiln::cook. A game sees its one header, and none of the layers'.
add_library(kiln_cook_api STATIC public/cook.cpp)
add_library(kiln::cook ALIAS kiln_cook_api)
target_include_directories(kiln_cook_api PUBLIC public/include)
target_link_libraries(kiln_cook_api PUBLIC kiln_runtime PRIVATE kiln_build kiln_formats)
