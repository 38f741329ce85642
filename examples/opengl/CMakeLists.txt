cmake_minimum_required(VERSION 3.25)
project(example_opengl CXX)

if(NOT TARGET kiln::runtime)
    find_package(meshkiln REQUIRED)
endif()
find_package(glfw3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

add_executable(example_opengl main.cpp)
target_link_libraries(example_opengl PRIVATE kiln::runtime glfw PkgConfig::epoxy)
target_compile_definitions(example_opengl PRIVATE SKINNING_GLSL="${PROJECT_SOURCE_DIR}/../../shaders/kiln_skinning.glsl")
