find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

# A new codec's file needs no line here.
file(GLOB codecs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} codecs/*.cpp)

kiln_layer(texture
    SOURCES ${codecs} codec.cpp codec_table.cpp coverage.cpp dds.cpp decode_image.cpp encode_png.cpp gpu_texture.cpp half.cpp image_file.cpp
         mips.cpp normal_map.cpp resize.cpp 
    PUBLIC kiln_base
    PRIVATE highway_headers PkgConfig::deflate)
target_include_directories(kiln_texture SYSTEM PRIVATE ${STB_INCLUDE_DIR})

# Unoptimised vector code is 50 times as slow, and many tests cook a texture.
list(FILTER codecs INCLUDE REGEX "_encode\\.cpp$")
set_source_files_properties(${codecs} PROPERTIES COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Debug>>:-O2>)
