kiln_layer(texture SOURCES image_file.cpp image_search.cpp source_path.cpp PUBLIC kiln_base)
