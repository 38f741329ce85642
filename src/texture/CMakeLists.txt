find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

kiln_layer(texture
    SOURCES dds_file.cpp decode_blocks.cpp decode_image.cpp encode_dds.cpp encode_png.cpp image_file.cpp image_search.cpp
        normal_map.cpp resize.cpp source_path.cpp
    PUBLIC kiln_base
    PRIVATE PkgConfig::deflate)
target_include_directories(kiln_texture SYSTEM PRIVATE ${STB_INCLUDE_DIR})
