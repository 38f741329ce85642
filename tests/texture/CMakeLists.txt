kiln_test(texture SOURCES texture_test.cpp LINK kiln_texture)
