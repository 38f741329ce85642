# kiln_add_assets(NAME SOURCE folder [OUTPUT folder] [OPTIONS flag...])
#
# Adds the target NAME, part of `all`, which runs `kiln build` on a folder whenever something that it read or wrote has
# changed. OUTPUT is by default NAME in the current binary folder. Set KILN_PROGRAM to use another kiln than the
# package's, as when cross-compiling.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(kiln_add_assets name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;OUTPUT" "OPTIONS")
    if(NOT DEFINED arg_SOURCE OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: kiln_add_assets(NAME SOURCE folder [OUTPUT folder] [OPTIONS flag...])")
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
    add_custom_target(${name} ALL DEPENDS "${depfile}")
endfunction()

cmake_policy(POP)
