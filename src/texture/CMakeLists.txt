pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

kiln_layer(texture
    SOURCES image_file.cpp image_search.cpp normal_map.cpp source_path.cpp to_png.cpp
    PUBLIC kiln_base
    PRIVATE PkgConfig::utf8proc)
target_include_directories(kiln_texture SYSTEM PRIVATE ${STB_INCLUDE_DIR})
