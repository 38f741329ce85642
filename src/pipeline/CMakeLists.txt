kiln_layer(pipeline
    SOURCES
        classic_course.cpp classic_files.cpp classic_images.cpp classic_jobs.cpp classic_source.cpp
        classic_cooked.cpp
        bake.cpp cook.cpp export.cpp export_maps.cpp find_images.cpp inspect.cpp open_cooked.cpp read_source.cpp
        report.cpp skeleton.cpp
        add_materials.cpp find_clip.cpp gpu_textures.cpp shipping.cpp
        bone_textures.cpp edit_materials.cpp make_asset.cpp run_jobs.cpp settings.cpp watcher.cpp
        cache/commit.cpp cache/material_edits.cpp cache/output_folder.cpp cache/record.cpp cache/update.cpp
        project/build.cpp project/depfile.cpp project/glob.cpp project/project_file.cpp
        preview.cpp
    PUBLIC kiln_import kiln_write
    PRIVATE kiln::decompress kiln_process kiln_texture PkgConfig::uv toml_headers)
target_include_directories(kiln_pipeline PRIVATE .)
# Nothing in these is hot, and they take three times as long to compile at full optimisation.
set_source_files_properties(project/project_file.cpp settings.cpp PROPERTIES
    COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)

include(${PROJECT_SOURCE_DIR}/cmake/tool_version.cmake)
kiln_tool_version(kiln_pipeline)
