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

find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
# Static, so that only watching pays for it: each shared library adds to every start.
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv-static)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhullstatic_r)

# Static for the same reason. Draco's CMake targets have different names in each distribution.
pkg_check_modules(draco REQUIRED draco)
find_library(DRACO_ARCHIVE NAMES libdraco.a draco HINTS ${draco_LIBRARY_DIRS} REQUIRED)
add_library(draco_archive STATIC IMPORTED)
set_target_properties(draco_archive PROPERTIES
    IMPORTED_LOCATION ${DRACO_ARCHIVE} INTERFACE_INCLUDE_DIRECTORIES "${draco_INCLUDE_DIRS}")

pkg_check_modules(OpenEXR QUIET IMPORTED_TARGET OpenEXR>=3)  # Only kiln-exr needs it.

# The image decoders and Zstandard, static too. Each comes before those that it calls.
block()
    list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
    pkg_check_modules(images REQUIRED IMPORTED_TARGET libtiff-4>=4.5 libjpeg libpng libwebp libzstd zlib)
endblock()
target_link_libraries(PkgConfig::images INTERFACE PkgConfig::deflate)

# Static on Windows. Debian has only a shared library, which kiln loads when it needs ASTC.
if(WIN32)
    pkg_check_modules(astcenc QUIET IMPORTED_TARGET astcenc)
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
