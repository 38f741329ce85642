kiln_layer(preview
    SOURCES export.cpp find_clip.cpp inspect.cpp preview.cpp source_motion.cpp
    PUBLIC kiln_cook kiln_export
    PRIVATE kiln_formats)
