kiln_layer(scene
    PUBLIC kiln_base kiln::runtime glm::glm
    PRIVATE kiln_format)
