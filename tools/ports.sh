#!/bin/sh
# Builds and tests with other toolchains than this machine's own, each in build/ports/NAME. Nothing is optimised, since
# the compilers and libraries are the point. Run it from the repository's root.
#
#     tools/ports.sh quick      the runtime alone: on Arm, and with libstdc++'s debug mode. Needs `make` first
#     tools/ports.sh debian13   `make demo test` in a bare Debian 13, with libstdc++'s assertions. Needs root
#     tools/ports.sh conda      conda-forge's current libraries and Clang, with a hardened libc++. Needs micromamba
#     tools/ports.sh arm        kiln and the runtime's tests for 64-bit Arm, under qemu. Needs `make` first
set -eu
root=$PWD
jobs=${JOBS:-$(nproc)}
kiln=$(realpath -m "${KILN:-build/release/bin/kiln}")

configure() {
    cmake -S "$root" -B "$work/build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DKILN_VIEWER=OFF "$@"
}

build() {
    cmake --build "$work/build" --parallel "$jobs" "$@" -- -k 0
}

run_tests() {
    ctest --test-dir "$work/build" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 600 "$@"
}

port_quick() {
    tools/install_packages.sh arm
    cd "$work"
    sed 's/#include <kiln\/.*/#include "meshkiln.hpp"/' "$root/examples/console/main.cpp" >game.cpp
    set -- -std=c++20 -Wall -Werror -DKILN_IMPLEMENTATION -I "${kiln%/bin/*}/single-header" game.cpp
    aarch64-linux-gnu-g++ "$@" -Wno-psabi -ffp-contract=off -static -o arm &
    g++ "$@" -D_GLIBCXX_DEBUG -o checked
    wait $!
    "$kiln" convert "$root/samples/robot/Robot.fbx" -o out
    set -- out/Robot.kmesh out/Robot@Walk.kclip Head
    ./checked "$@" >checked.txt
    qemu-aarch64 arm "$@" | diff checked.txt -
    grep -c ' s: ' checked.txt | grep -qx 5

    # Since fmt 11, only <fmt/ranges.h> declares it.
    cd "$root"
    if grep -rl --include='*.?pp' 'fmt::join' apps bench fuzz src tests | xargs grep -L '<fmt/ranges.h>' | grep .; then
        echo "Those files use fmt::join without <fmt/ranges.h>." >&2
        return 1
    fi
}

port_debian13() {
    tools/install_packages.sh chroot
    # A copy, so that the builds of the two systems do not meet. Files keep their times.
    mkdir -p "$work/checkout"
    cd "$work/checkout"
    find . -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -C "$root" --null --files-from - --ignore-failed-read --format=posix -c | tar -x
    "$root/tools/debian_root.sh" "$work/root" trixie "make @build @draw @test" make demo test JOBS="$jobs" \
        CMAKE_FLAGS="-DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS"
}

port_conda() {
    tools/install_packages.sh build draw test
    prefix=$work/prefix
    [ -d "$prefix" ] || micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        clangxx cmake libcxx-devel lld pkg-config assimp bullet-cpp cli11 draco epoxy fast_float fmt glm libdeflate libhwy \
        libjpeg-turbo libpng libtiff libutf8proc libuv libwebp meshoptimizer nlohmann_json openexr pugixml qhull tbb-devel \
        tomlplusplus xxhash zlib zstd
    export PATH="$prefix/bin:$PATH" CC=clang CXX=clang++ CMAKE_PREFIX_PATH="$prefix"
    # With bounded iterators, an array's iterator is no pointer, as in Microsoft's library.
    export CXXFLAGS="-stdlib=libc++ -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE \
        -D_LIBCPP_ABI_BOUNDED_ITERATORS -D_LIBCPP_ABI_BOUNDED_ITERATORS_IN_STD_ARRAY"
    export LDFLAGS="-fuse-ld=lld -L$prefix/lib -Wl,-rpath,$prefix/lib"

    if [ ! -e "$prefix/lib/libgmock.a" ]; then
        # conda-forge has neither stb nor squish, and its GoogleTest is for libstdc++.
        cp -R /usr/include/stb /usr/include/squish.h "$prefix/include"
        cp -L /usr/lib/*/libsquish.so* "$prefix/lib"
        cmake -S /usr/src/googletest -B "$work/googletest" -G Ninja -Wno-deprecated -DCMAKE_INSTALL_PREFIX="$prefix" \
            -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_CXX_STANDARD=20
        cmake --build "$work/googletest" --parallel "$jobs" --target install
    fi
    # Draco and OpenEXR take libstdc++'s types, so our calls to them compile but cannot run.
    configure -DCMAKE_CXX_FLAGS="$CXXFLAGS -DFMT_HEADER_ONLY" \
        -DCMAKE_EXE_LINKER_FLAGS="$LDFLAGS -Wl,--unresolved-symbols=ignore-all" \
        -DCMAKE_CXX_STANDARD_LIBRARIES="-lc++ -lc++abi -l:libstdc++.so.6"
    build
    run_tests --exclude-regex 'Draco|Exr|^Embedding\.'
}

port_arm() {
    tools/install_packages.sh build arm
    sysroot=$work/sysroot
    if [ ! -e "$sysroot/ready" ]; then
        mkdir -p "$work/apt" "$sysroot"
        tools/debian_sources.sh | sed -n '1s/.*/deb & main/p' >"$work/apt/sources.list"
        set -- tools/private_apt.sh "$work/apt" apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64
        "$@" update
        # shellcheck disable=SC2046  # One word for each library. Assimp and OpenEXR are optional, and the viewer is left out.
        "$@" install --yes --download-only --no-install-recommends $(sed -n '/^# \[build\]/,/^$/p' apt-packages.txt |
            grep -e -dev$ | grep -vE 'assimp|bullet|epoxy|fontconfig|glfw|imgui|openexr|squish')
        for package in "$work"/apt/cache/archives/*.deb; do dpkg-deb --extract "$package" "$sysroot"; done
        touch "$sysroot/ready"
    fi
    configure --toolchain "$root/cmake/aarch64.cmake" -DCMAKE_SYSROOT="$sysroot" -DKILN_EXAMPLES=OFF
    build --target kiln test_base test_runtime test_animation
    for name in base runtime animation; do qemu-aarch64 -L "$sysroot" "$work/build/bin/test_$name" --gtest_brief=1; done

    rm -rf "$work/cooked"
    set -- convert samples/house/House.obj samples/tank/Tank.fbx samples/robot/Robot.fbx --textures dds -o
    "$kiln" "$@" "$work/cooked/here"
    qemu-aarch64 -L "$sysroot" "$work/build/bin/kiln" "$@" "$work/cooked/arm"
    diff --recursive --exclude=.kiln "$work/cooked/here" "$work/cooked/arm"
}

work=$root/build/ports/${1:?usage: tools/ports.sh quick|debian13|conda|arm}
mkdir -p "$work"
"port_$1"
echo "Passed: $1"
