kiln_layer(pipeline
    SOURCES
        classic_course.cpp classic_files.cpp classic_images.cpp classic_jobs.cpp classic_source.cpp
        classic_cooked.cpp
        bake.cpp convert.cpp cook.cpp export_obj.cpp find_images.cpp inspect.cpp open_cooked.cpp read_source.cpp
        report.cpp skeleton.cpp
        find_clip.cpp
        edit_materials.cpp watcher.cpp
    PUBLIC kiln_import kiln_write
    PRIVATE kiln_process kiln_texture PkgConfig::uv)
