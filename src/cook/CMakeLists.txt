kiln_layer(cook SOURCES cook.cpp PUBLIC kiln_runtime PRIVATE kiln_pipeline)
add_library(kiln::cook ALIAS kiln_cook)
