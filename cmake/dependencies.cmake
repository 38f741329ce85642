find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)  # A static TBB names it without finding it.
find_package(TBB REQUIRED)
find_package(assimp QUIET)  # Only kiln-assimp needs it.

if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)  # Since then, <fmt/core.h> has fmt::format only on request.
    target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/external.cmake)
kiln_external(deflate MODULES libdeflate
    PACKAGE libdeflate TARGETS libdeflate::libdeflate_static libdeflate::libdeflate_shared)
kiln_external(draco MODULES draco PACKAGE draco TARGETS draco::draco)
kiln_external(exr OPTIONAL MODULES OpenEXR>=3 PACKAGE OpenEXR TARGETS OpenEXR::OpenEXR)  # Only kiln-exr needs it.
kiln_external(jpeg MODULES libjpeg PACKAGE JPEG TARGETS JPEG::JPEG)
kiln_external(png MODULES libpng PACKAGE PNG TARGETS PNG::PNG)
kiln_external(qhull MODULES qhullstatic_r qhull_r PACKAGE Qhull TARGETS Qhull::qhull_r)
kiln_external(tiff MODULES libtiff-4>=4.5 PACKAGE TIFF TARGETS TIFF::TIFF)
kiln_external(utf8proc MODULES libutf8proc PACKAGE utf8proc TARGETS utf8proc::utf8proc)
kiln_external(uv MODULES libuv-static libuv PACKAGE libuv TARGETS libuv::uv_a libuv::uv)
kiln_external(webp MODULES libwebp PACKAGE WebP TARGETS WebP::webp)
kiln_external(zlib MODULES zlib PACKAGE ZLIB TARGETS ZLIB::ZLIB)
kiln_external(zstd MODULES libzstd PACKAGE zstd TARGETS zstd::libzstd)

# Since libwebp 1.3, the encoder in its archive calls this library. The tests use that encoder.
kiln_external(sharpyuv OPTIONAL MODULES libsharpyuv)
target_link_libraries(external::webp INTERFACE $<TARGET_NAME_IF_EXISTS:external::sharpyuv>)

# The image decoders. An archive comes before those that it calls.
add_library(external::images INTERFACE IMPORTED)
target_link_libraries(external::images INTERFACE
    external::tiff external::jpeg external::png external::webp external::zstd external::zlib external::deflate)

# Static on Windows. Debian has only a shared library, which kiln loads when it needs ASTC. vcpkg has none.
if(WIN32)
    kiln_external(astcenc OPTIONAL MODULES astcenc)
else()
    find_package(astcenc QUIET)
endif()

# Highway's headers alone: its shared library calibrates a timer on loading, which triples the time for a small file.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
add_library(highway_headers INTERFACE)
target_include_directories(highway_headers SYSTEM INTERFACE ${HIGHWAY_INCLUDE_DIR})

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(xxhash_headers INTERFACE)
target_include_directories(xxhash_headers SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})

# toml++ as headers too, to spare every start another shared library.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
add_library(toml_headers INTERFACE)
target_include_directories(toml_headers SYSTEM INTERFACE ${TOML_INCLUDE_DIR})
