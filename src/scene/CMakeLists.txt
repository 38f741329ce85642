kiln_layer(scene
    SOURCES basis.cpp material.cpp scene.cpp validate.cpp
    PUBLIC kiln_base kiln::runtime glm::glm)
