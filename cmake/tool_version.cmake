# Cached outputs are stale once the program that cooked them changes, and a release number would miss most changes.
# Included, this defines kiln_tool_version(), whose build step runs it as a script.
if(CMAKE_SCRIPT_MODE_FILE)
    file(STRINGS ${LIST} lines)
    list(POP_FRONT lines text)
    foreach(path IN LISTS lines)
        file(SHA1 ${path} hash)
        string(APPEND text ${hash})
    endforeach()
    string(SHA1 hash "${text}")
    file(WRITE ${OUTPUT} "#include \"cache/record.hpp\"\n"
        "std::string_view kiln::offline::tool_version() { return \"${hash}\"; }\n")
    return()
endif()

function(kiln_tool_version target)
    set(root ${PROJECT_SOURCE_DIR})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/*.?pp ${root}/runtime/*.?pp ${root}/apps/kiln/*.?pp
        ${root}/cmake/compiler.cmake)
    list(JOIN sources "\n" lines)
    set(toolchain "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}")
    set(libraries "${meshoptimizer_VERSION} ${glm_VERSION} ${pugixml_VERSION} ${fmt_VERSION}")
    string(APPEND libraries " ${assimp_VERSION} ${astcenc_VERSION}${KILN_EXTERNAL_VERSIONS}")
    set(list ${CMAKE_CURRENT_BINARY_DIR}/tool_version.txt)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/tool_version.cpp)
    file(GENERATE OUTPUT ${list} CONTENT "${toolchain} ${libraries}\n${lines}\n")
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DLIST=${list} -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${sources} ${list} VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()
