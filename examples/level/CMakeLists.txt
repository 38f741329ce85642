cmake_minimum_required(VERSION 3.25)
project(example_level CXX)

if(NOT TARGET kiln::runtime)
    find_package(meshkiln REQUIRED COMPONENTS decompress)
endif()
find_package(glfw3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

# Runs `kiln build` with this folder's kiln.toml, and then `kiln pack`. The shaders and the script go into the pack too.
kiln_add_assets(level_assets SOURCE . OUTPUT cooked
    PACK level.kpak PACK_OPTIONS --compress DATA data ${meshkiln_SHADER_DIR})

add_executable(example_level main.cpp picture.cpp script.cpp window.cpp
    game/character.cpp game/collision.cpp game/game.cpp game/level.cpp
    draw/materials.cpp draw/meshes.cpp draw/program.cpp draw/renderer.cpp draw/stb.cpp draw/view.cpp)
target_include_directories(example_level PRIVATE .)
target_include_directories(example_level SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(example_level PRIVATE kiln::runtime kiln::decompress glfw PkgConfig::bullet PkgConfig::epoxy)
add_dependencies(example_level level_assets)
