kiln_layer(pipeline
    SOURCES
        classic_course.cpp classic_files.cpp classic_images.cpp classic_jobs.cpp classic_source.cpp
        bake.cpp convert.cpp cook.cpp export_obj.cpp find_images.cpp inspect.cpp open_cooked.cpp read_source.cpp
        report.cpp skeleton.cpp
        find_clip.cpp
    PUBLIC kiln_import
    PRIVATE kiln_process kiln_texture kiln_write)
