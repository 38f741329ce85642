cmake_minimum_required(VERSION 3.25)
project(example_c C)

if(NOT TARGET kiln::c)
    find_package(meshkiln REQUIRED COMPONENTS c)
endif()

add_executable(example_c main.c)
set_target_properties(example_c PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_link_libraries(example_c PRIVATE kiln::c)
if(WIN32)  # Windows looks for a DLL beside the program.
    add_custom_command(TARGET example_c POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:kiln::c> $<TARGET_FILE_DIR:example_c>)
endif()
