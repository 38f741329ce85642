# One library for each layer. Others see only its include/ folder, and only if they link to it, so an include that
# crosses the layers the wrong way fails to compile. Without SOURCES, the layer is every source below its folder.
function(kiln_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    if(NOT arg_SOURCES)
        file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
        list(FILTER arg_SOURCES EXCLUDE REGEX "^public/")
    endif()
    add_library(kiln_${name} STATIC ${arg_SOURCES})
    target_include_directories(kiln_${name} PUBLIC include PRIVATE .)
    target_link_libraries(kiln_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# For sources in which nothing is hot. Those with many templates take three times as long at full optimisation.
# CMake never joins such a source with its neighbours.
function(kiln_optimize_lightly target)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES
        COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<CONFIG:Release>>:-O1>)
endfunction()
