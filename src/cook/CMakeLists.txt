kiln_layer(cook
    SOURCES add_materials.cpp bake.cpp cook.cpp make_asset.cpp native_format.cpp pack.cpp settings.cpp shipping.cpp
        clip_rules.cpp edit_clips.cpp image_settings.cpp lone_image.cpp
    PUBLIC kiln_import kiln_material
    PRIVATE kiln_process kiln_write)
kiln_optimize_lightly(kiln_cook settings.cpp)
