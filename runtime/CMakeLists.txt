# What the runtime shares with kiln and with nobody else: the disk structs, as "format/x.hpp", and the arithmetic that
# both must do alike, as "shared/x.hpp".
add_library(kiln_format INTERFACE)
target_include_directories(kiln_format INTERFACE . src)

add_library(kiln_runtime STATIC
    src/animation.cpp src/animation_bind.cpp src/bone_texture.cpp src/check_meshes.cpp src/clip.cpp src/deform.cpp
    src/lod.cpp src/mapped_file.cpp src/math.cpp src/model.cpp src/model_open.cpp src/player.cpp src/pose.cpp
    src/reader.cpp src/result.cpp src/shared/names.cpp src/shared/xxh64.cpp src/stored_tracks.cpp
    src/blend_space.cpp src/clip_set.cpp src/ik.cpp src/joints.cpp src/player_events.cpp src/player_sample.cpp
    src/vector_math.cpp src/texture.cpp)
add_library(kiln::runtime ALIAS kiln_runtime)
set_target_properties(kiln_runtime PROPERTIES EXPORT_NAME runtime)
target_include_directories(kiln_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE . src)
target_compile_features(kiln_runtime PUBLIC cxx_std_20)
if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(kiln_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions -fno-rtti>)
endif()

# The optional part, for models cooked with --compress. It takes the game's own meshoptimizer, if that has one.
if(NOT TARGET meshoptimizer AND NOT TARGET meshoptimizer::meshoptimizer)
    find_package(meshoptimizer QUIET)
endif()
if(TARGET meshoptimizer OR TARGET meshoptimizer::meshoptimizer)
    add_library(kiln_decompress STATIC src/decompress.cpp)
    add_library(kiln::decompress ALIAS kiln_decompress)
    target_include_directories(kiln_decompress PRIVATE . src)
    target_link_libraries(kiln_decompress PUBLIC kiln_runtime)
    if(TARGET meshoptimizer)
        target_link_libraries(kiln_decompress PRIVATE meshoptimizer)
    else()
        target_link_libraries(kiln_decompress PRIVATE meshoptimizer::meshoptimizer)
    endif()
    # Compressed textures. The archive comes first, because each shared library adds to every start.
    find_library(KILN_ZSTD_LIBRARY NAMES libzstd.a zstd_static zstd)
    find_path(KILN_ZSTD_INCLUDE_DIR zstd.h)
    if(KILN_ZSTD_LIBRARY AND KILN_ZSTD_INCLUDE_DIR)
        target_sources(kiln_decompress PRIVATE src/decompress_texture.cpp)
        # An object of its own, so that a game which opens only models need not link Zstandard.
        set_source_files_properties(src/decompress_texture.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        target_include_directories(kiln_decompress SYSTEM PRIVATE ${KILN_ZSTD_INCLUDE_DIR})
        target_link_libraries(kiln_decompress PRIVATE ${KILN_ZSTD_LIBRARY})
    endif()
    if(PROJECT_IS_TOP_LEVEL)
        target_compile_options(kiln_decompress PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions -fno-rtti>)
    endif()
endif()
