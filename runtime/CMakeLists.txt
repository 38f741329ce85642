# What the runtime shares with kiln and with nobody else: the disk structs, as "format/x.hpp", and the arithmetic that
# both must do alike, as "shared/x.hpp".
add_library(kiln_format INTERFACE)
target_include_directories(kiln_format INTERFACE . src)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
list(FILTER sources EXCLUDE REGEX "^src/decompress")
add_library(kiln_runtime STATIC ${sources})
add_library(kiln::runtime ALIAS kiln_runtime)
set_target_properties(kiln_runtime PROPERTIES EXPORT_NAME runtime)
target_include_directories(kiln_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE . src)
target_compile_features(kiln_runtime PUBLIC cxx_std_20)
if(PROJECT_IS_TOP_LEVEL)
    # The code needs no RTTI either. But without it, a game's UndefinedBehaviorSanitizer rejects an Asset's shared_ptr.
    target_compile_options(kiln_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions>)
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
    # Compressed textures and packs. The archive comes first, because each shared library adds to every start.
    if(TARGET external::zstd)  # The tools' own.
        set(KILN_ZSTD_LIBRARY external::zstd)
    else()
        find_library(KILN_ZSTD_LIBRARY NAMES libzstd.a zstd_static zstd)
    endif()
    find_path(KILN_ZSTD_INCLUDE_DIR zstd.h)
    if(KILN_ZSTD_LIBRARY AND KILN_ZSTD_INCLUDE_DIR)
        target_sources(kiln_decompress PRIVATE src/decompress_entry.cpp src/decompress_texture.cpp)
        # Objects of their own, so that a game which opens only models need not link Zstandard.
        set_source_files_properties(src/decompress_entry.cpp src/decompress_texture.cpp
            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        target_include_directories(kiln_decompress SYSTEM PRIVATE ${KILN_ZSTD_INCLUDE_DIR})
        target_link_libraries(kiln_decompress PRIVATE ${KILN_ZSTD_LIBRARY})
    endif()
    if(PROJECT_IS_TOP_LEVEL)
        target_compile_options(kiln_decompress PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions -fno-rtti>)
    endif()
endif()

# The archives also go into shared libraries: kiln::c, or the game's own. Calls within them are still inlined.
foreach(archive kiln_runtime kiln_decompress)
    if(TARGET ${archive})
        set_target_properties(${archive} PROPERTIES POSITION_INDEPENDENT_CODE ON)
        target_compile_options(${archive} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
    endif()
endforeach()
if(NOT TARGET kiln::c)
    add_subdirectory(c)
    if(NOT PROJECT_IS_TOP_LEVEL)
        set_target_properties(kiln_c PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endif()
