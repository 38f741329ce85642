kiln_test(cli SOURCES commands_test.cpp images_test.cpp sources_test.cpp streaming_test.cpp textures_test.cpp
    LINK test_command kiln_texture)
