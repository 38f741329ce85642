kiln_layer(cook
    PUBLIC kiln_import kiln_material
    PRIVATE kiln_process kiln_write)
kiln_optimize_lightly(kiln_cook settings.cpp)
