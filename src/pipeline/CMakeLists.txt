kiln_layer(pipeline
    SOURCES convert.cpp cook.cpp find_images.cpp inspect.cpp open_cooked.cpp read_source.cpp report.cpp
    PUBLIC kiln_import
    PRIVATE kiln_process kiln_texture kiln_write)
