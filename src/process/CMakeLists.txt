kiln_layer(process
    PUBLIC kiln_scene
    PRIVATE kiln_format highway_headers meshoptimizer::meshoptimizer external::qhull)
