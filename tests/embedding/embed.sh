#!/bin/sh
# Builds the console example as an outside project would, and has it play the sample's walk.
#
#     embed.sh installed|git|single-header|tools REPOSITORY BUILD_FOLDER COMPILER
#
# `tools` only configures a game that adds the tools, and reads how each side would be compiled.
set -eu
way=$1 repository=$2 build=$3 compiler=$4
kiln=$build/bin/kiln
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# configure SOURCE ROOT: no library, header or package can be found outside ROOT, nor a C compiler.
configure() {
    CC=/nowhere cmake -G Ninja -S "$1" -B build -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_FIND_ROOT_PATH="$2" \
        -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY \
        -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$work"
}

if [ "$way" = tools ]; then
    touch game.cpp
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(game CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-ffast-math -fno-exceptions)
set(KILN_TOOLS ON)
add_subdirectory("$repository" meshkiln)
add_executable(game game.cpp)
add_executable(editor game.cpp)
target_link_libraries(editor PRIVATE kiln::cook)
kiln_add_assets(assets SOURCE .)
END
    cmake -G Ninja -S . -B build -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    grep '"command"' build/compile_commands.json >all.txt
    grep -e ' -o meshkiln/' all.txt >ours.txt
    grep -q kiln_base ours.txt
    if grep -v -e ' -fno-exceptions .*-fexceptions .*-fno-fast-math .*-ffp-contract=off ' ours.txt; then exit 1; fi
    # Where the dialect stands among the flags depends on CMake's version.
    dialects() { grep -o -e ' -std=[^ ]*' | tr -d '\n'; }
    while read -r command; do [ "$(echo "$command" | dialects)" = " -std=c++20" ]; done <ours.txt
    if grep -E 'kiln_viewer|/tests/' ours.txt; then exit 1; fi
    grep -e 'game.dir/' all.txt | sed 's/ -std=gnu++17//' | grep -v -e ' -std=' | grep -e ' -ffast-math -fno-exceptions -o '
    grep -e 'editor.dir/' all.txt | grep -e ' -std=gnu++20 ' | sed 's/ -std=gnu++20//' |
        grep -e ' -ffast-math -fno-exceptions -o '
    exit
elif [ "$way" = installed ]; then
    cmake --install "$build" --prefix "$work/first" >/dev/null
    mv first "moved here"
    if grep -rF -e "$repository" -e "$work" --include='*.cmake' "moved here"; then exit 1; fi
    configure "moved here/share/meshkiln/examples/console" "$work/moved here"
    cmake --build build
    mv example_console game
    kiln="$work/moved here/bin/kiln"

    cmake -G Ninja -S "moved here/share/meshkiln/examples/c" -B in-c -DCMAKE_PREFIX_PATH="$work/moved here"
    ninja -C in-c
    "$kiln" convert "$repository/samples/robot/Robot.fbx" -o for-c
    in-c/example_c for-c Robot.kmesh Walk Hips | grep '^1.00 s: '

    # What a game in development uses.
    mkdir -p "development/own [1]"
    touch "development/own [1]/first.txt"
    cp -R "$repository/samples/house" development/art
    cat >development/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(development CXX)
find_package(meshkiln 0.1 REQUIRED COMPONENTS cook)
kiln_add_assets(assets SOURCE art OUTPUT data PACK game.kpak DATA "own [1]" PACK_OPTIONS --compress)
add_executable(development main.cpp)
target_link_libraries(development PRIVATE kiln::cook)
END
    cat >development/main.cpp <<END
#include <kiln/cook.hpp>
int main() {
    const kiln::CookResult same = kiln::cook("development/art/House.obj", "development/build/data");
    const kiln::CookResult other = kiln::cook("development/art/House.obj", "other", {{"space", "gltf"}});
    return same.model && !same.cooked && other.cooked && other.model->space() == kiln::Space::gltf ? 0 : 1;
}
END
    # The linker's depfile, which newer CMake asks for, splits a path at its space, and Ninja would link every time.
    cmake -G Ninja -S development -B development/build -DCMAKE_CXX_COMPILER="$compiler" \
        -DCMAKE_PREFIX_PATH="$work/moved here" -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF
    ninja -C development/build
    ninja -C development/build | grep 'no work to do'
    development/build/development
    mv "development/own [1]/first.txt" "development/own [1]/second.txt"
    ninja -C development/build
    "$kiln" info development/build/game.kpak >entries.txt
    grep House.kmesh entries.txt
    grep second.txt entries.txt
    if grep first.txt entries.txt; then exit 1; fi
elif [ "$way" = git ]; then
    # A repository of the files as they are now, committed or not.
    git init --quiet --initial-branch=main meshkiln
    (cd "$repository" && cp -R CMakeLists.txt LICENSE apps cmake examples runtime shaders src "$work/meshkiln")
    git -C meshkiln add --all
    git -C meshkiln -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m test
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(game CXX)
set(CMAKE_UNITY_BUILD ON)  # Only to save time.
include(FetchContent)
FetchContent_Declare(meshkiln GIT_REPOSITORY "file://$work/meshkiln" GIT_TAG main)
FetchContent_MakeAvailable(meshkiln)
add_executable(game "$repository/examples/console/main.cpp")
target_link_libraries(game PRIVATE kiln::runtime)
END
    configure . /nowhere
    cmake --build build
else
    cp "$build/single-header/meshkiln.hpp" .
    sed 's/#include <kiln\/.*/#include "meshkiln.hpp"/' "$repository/examples/console/main.cpp" >main.cpp
    printf '#define KILN_IMPLEMENTATION\n#include "meshkiln.hpp"\n' >implementation.cpp
    "$compiler" -std=c++20 -Wall -Werror -fno-exceptions -fno-rtti main.cpp implementation.cpp -o game
fi

"$kiln" convert "$repository/samples/robot/Robot.fbx" -o out --space gltf
./game out/Robot.kmesh out/Robot@Walk.kclip Hips | tee path.txt
# The take carries the hips 1.2 m along +Z in one second.
awk 'NR == 1 { start = $5 } END { far = $5 - start; exit !($1 == 1 && far > 1.198 && far < 1.202) }' path.txt
