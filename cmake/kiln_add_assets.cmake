# kiln_add_assets(NAME SOURCE folder [OUTPUT folder] [OPTIONS flag...] [PACK file [DATA folder...] [PACK_OPTIONS flag...]])
#
# Adds the target NAME, part of `all`, which runs `kiln build` on a folder whenever something that it read or wrote has
# changed. OUTPUT is by default NAME in the current binary folder. Set KILN_PROGRAM to use another kiln than the
# package's, as when cross-compiling.
#
# With PACK, the target then runs `kiln pack` on the output and on the DATA folders, which hold the game's own files.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(kiln_add_assets name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;OUTPUT;PACK" "OPTIONS;DATA;PACK_OPTIONS")
    if(NOT DEFINED arg_SOURCE OR DEFINED arg_UNPARSED_ARGUMENTS OR PACK IN_LIST arg_KEYWORDS_MISSING_VALUES
            OR (NOT DEFINED arg_PACK AND (DEFINED arg_DATA OR DEFINED arg_PACK_OPTIONS)))
        message(FATAL_ERROR "usage: kiln_add_assets(NAME SOURCE folder [OUTPUT folder] [OPTIONS flag...] "
            "[PACK file [DATA folder...] [PACK_OPTIONS flag...]])")
    endif()
    if(NOT DEFINED arg_OUTPUT)
        set(arg_OUTPUT ${name})
    endif()
    get_filename_component(source "${arg_SOURCE}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    set(program kiln::kiln)
    if(KILN_PROGRAM)
        set(program "${KILN_PROGRAM}")
    endif()

    # Only cooking tells which files there will be, so the depfile stands for them all.
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.kiln/inputs.d")
    add_custom_command(OUTPUT "${depfile}" DEPFILE "${depfile}" DEPENDS "${program}"
        COMMAND "${program}" build "${source}" -o "${output}" --depfile "${depfile}" ${arg_OPTIONS}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Cooking ${name}" VERBATIM)
    if(NOT DEFINED arg_PACK)
        add_custom_target(${name} ALL DEPENDS "${depfile}")
        return()
    endif()

    get_filename_component(pack "${arg_PACK}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    set(data "")
    foreach(folder IN LISTS arg_DATA)
        get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
        string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${folder}")
        file(GLOB_RECURSE files CONFIGURE_DEPENDS "${pattern}/*")
        list(APPEND data ${files})
    endforeach()
    # A file that comes or goes changes this list, whatever the file's date.
    set(listing "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.kiln/data.txt")
    file(CONFIGURE OUTPUT "${listing}" CONTENT "@data@" @ONLY)
    add_custom_command(OUTPUT "${pack}" DEPENDS "${depfile}" "${listing}" ${data}
        COMMAND "${program}" pack "${output}" ${arg_DATA} -o "${pack}" ${arg_PACK_OPTIONS}
        COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${pack}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Packing ${name}" VERBATIM)
    add_custom_target(${name} ALL DEPENDS "${pack}")
endfunction()

cmake_policy(POP)
