kiln_layer(write
    PUBLIC kiln_scene
    PRIVATE kiln_format meshoptimizer::meshoptimizer xxhash_headers)
