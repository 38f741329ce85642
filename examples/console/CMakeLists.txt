cmake_minimum_required(VERSION 3.25)
project(example_console CXX)

if(NOT TARGET kiln::runtime)
    find_package(meshkiln REQUIRED)
endif()

add_executable(example_console main.cpp)
target_link_libraries(example_console PRIVATE kiln::runtime)
