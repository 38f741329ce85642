# One library for each layer. Others see only its include/ folder, and only if they link to it, so an include that
# crosses the layers the wrong way fails to compile.
function(kiln_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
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
