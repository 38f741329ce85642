set(ways git single-header tools)
if(NOT KILN_SANITIZE)  # Those libraries would link only into a program that has the sanitizers.
    list(APPEND ways installed)
endif()
foreach(way IN LISTS ways)
    add_test(NAME Embedding.${way}
        COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/embed.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
            ${CMAKE_CXX_COMPILER})
endforeach()
