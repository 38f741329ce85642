# The whole runtime as one file, meshkiln.hpp. Included, this adds the rule; the rule runs it again as a script.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(cook "${root}/src/build/public")

if(NOT CMAKE_SCRIPT_MODE_FILE)
    set(KILN_SINGLE_HEADER ${PROJECT_BINARY_DIR}/single-header/meshkiln.hpp)
    get_target_property(sources kiln_runtime SOURCES)
    file(GLOB_RECURSE parts ${root}/runtime/*.hpp ${root}/runtime/*.cpp ${cook}/*.?pp)
    add_custom_command(OUTPUT ${KILN_SINGLE_HEADER} DEPENDS ${parts} ${CMAKE_CURRENT_LIST_FILE} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${KILN_SINGLE_HEADER} -DVERSION=${PROJECT_VERSION} "-DSOURCES=${sources}"
            -P ${CMAKE_CURRENT_LIST_FILE})
    add_custom_target(single_header ALL DEPENDS ${KILN_SINGLE_HEADER})
    return()
endif()

cmake_minimum_required(VERSION 3.25)

# Sets `out` to the files' text. Each of our own headers comes once, before the first file that includes it.
function(join out)
    set(all "")
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${root}/runtime" NORMALIZE)
        get_property(seen GLOBAL PROPERTY "seen ${file}")
        if(seen)
            continue()
        endif()
        set_property(GLOBAL PROPERTY "seen ${file}" TRUE)
        file(READ "${file}" text)
        cmake_path(GET file PARENT_PATH folder)
        string(REGEX MATCHALL "#include \"[^\"]+\"" names "${text}")
        list(TRANSFORM names REPLACE "#include \"(.+)\"" "\\1")
        set(includes "")
        foreach(name IN LISTS names)
            unset(path)
            find_file(path ${name} NO_CACHE NO_DEFAULT_PATH REQUIRED
                PATHS "${folder}" "${root}/runtime/include" "${root}/runtime" "${root}/runtime/src" "${cook}/include")
            list(APPEND includes "${path}")
        endforeach()
        join(before ${includes})
        string(REGEX REPLACE "#(include \"[^\"]+\"|pragma once)\n+" "" text "${text}")
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${root}")
        string(APPEND all "${before}\n// ---- ${file}\n\n${text}")
    endforeach()
    set(${out} "${all}" PARENT_SCOPE)
endfunction()

# Sets `out` to the text, shielded from the macros of <windows.h> that are ordinary words.
function(shield out text)
    foreach(macro min max near far small interface)
        string(APPEND push "#pragma push_macro(\"${macro}\")\n#undef ${macro}\n")
        string(APPEND pop "#pragma pop_macro(\"${macro}\")\n")
    endforeach()
    set(${out} "${push}${text}\n${pop}" PARENT_SCOPE)
endfunction()

file(GLOB headers RELATIVE ${root}/runtime ${root}/runtime/include/kiln/*.hpp)
list(REMOVE_ITEM headers include/kiln/dxgi.hpp)
list(REMOVE_ITEM SOURCES src/mapped_file.cpp)
join(interface ${headers})
join(dxgi include/kiln/dxgi.hpp)
join(cook_interface "${cook}/include/kiln/cook.hpp")
join(implementation ${SOURCES})
join(decompress src/decompress.cpp)
join(decompress_zstd src/decompress_entry.cpp src/decompress_texture.cpp)
string(APPEND decompress "#endif\n#ifdef KILN_DECOMPRESS_ZSTD\n${decompress_zstd}")
shield(interface "${interface}\n#ifdef _WIN32\n${dxgi}${cook_interface}\n#endif\n")
shield(implementation "${implementation}\n#ifdef KILN_DECOMPRESS\n${decompress}#endif\n")
# Outside the shield, which would take away the macros of a <windows.h> first included here.
join(mapping src/mapped_file.cpp)
join(cook_client "${cook}/dll/client_windows.cpp")

file(READ ${root}/LICENSE licence)
file(WRITE ${OUTPUT} "\
// meshkiln ${VERSION}: the whole runtime in one file, generated from its sources. It needs C++20.
// Include it anywhere. In just one .cpp file, #define KILN_IMPLEMENTATION before including it.
// For compressed models, also #define KILN_DECOMPRESS there, and link meshoptimizer.
// For compressed textures and packs, also #define KILN_DECOMPRESS_ZSTD there, and link Zstandard.
// For kiln::cook() on Windows, also #define KILN_COOK there, and put the zip's bin folder on PATH.
/*
${licence}*/

#ifndef KILN_SINGLE_HEADER
#define KILN_SINGLE_HEADER
${interface}#endif

#if defined(KILN_IMPLEMENTATION) && !defined(KILN_IMPLEMENTED)
#define KILN_IMPLEMENTED
${implementation}${mapping}
#ifdef KILN_COOK
${cook_client}#endif
#endif
")
