#!/bin/sh
# Builds kiln's libraries for Windows, static, from Debian's source packages: as a rule, the versions that Linux links to.
# Libraries that are only headers are copied from the installed packages.
# What is there already is kept. The result is FOLDER/prefix, with each library's licence in share/licences.
#
#     tools/mingw_dependencies.sh FOLDER
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
work=$(cd "$1" && pwd)
prefix=$work/prefix
host=x86_64-w64-mingw32
jobs=${JOBS:-$(nproc)}
mkdir -p "$prefix/include" "$prefix/lib/pkgconfig" "$prefix/share/licences" "$work/done"

# shellcheck source=tools/source_packages.sh
. "$root/tools/source_packages.sh"

# Fetches a package and enters its unpacked source, which has Debian's patches.
enter() {
    fetch "$1"
    cd ./*/
    cp debian/copyright "$prefix/share/licences/$1.txt"
}

# headers NAME PACKAGE PATH...: copies these parts of /usr.
headers() {
    cp "/usr/share/doc/$2/copyright" "$prefix/share/licences/$1.txt"
    shift 2
    (cd /usr && cp -RL --parents "$@" "$prefix")
}

with_cmake() {
    cmake -S . -B ../build -G Ninja -Wno-dev --toolchain "$root/cmake/mingw.cmake" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_INSTALL_PREFIX="$prefix" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "$@"
    cmake --build ../build --parallel "$jobs" --target install
}

# by_hand LIBRARY COMPILER FLAGS SOURCE...: for those whose own build cannot make a static library alone.
by_hand() {
    library=$1 compiler=$2 flags=$3
    shift 3
    # shellcheck disable=SC2086  # One word for each flag.
    printf '%s\n' "$@" |
        xargs -P "$jobs" -I{} "$host-$compiler-posix" -O2 -DNDEBUG -Wa,-muse-unaligned-vector-move $flags -c {} -o {}.o
    rm -f "$prefix/lib/lib$library.a"
    printf '%s.o\n' "$@" | xargs "$host-ar" rcs "$prefix/lib/lib$library.a"
}

# describe NAME CFLAGS LIBS [VERSION]: for pkg-config.
describe() {
    printf 'Name: %s\nDescription: %s\nVersion: %s\nCflags: -I%s %s\nLibs: -L%s %s\n' \
        "$1" "$1" "${4:-0}" "$prefix/include" "$2" "$prefix/lib" "$3" >"$prefix/lib/pkgconfig/$1.pc"
}

make_headers() {
    headers cli11 libcli11-dev include/CLI share/cmake/CLI11
    headers fast-float libfast-float-dev include/fast_float lib/cmake/FastFloat
    headers glm libglm-dev include/glm share/cmake/glm
    headers highway libhwy-dev include/hwy
    headers nlohmann-json nlohmann-json3-dev include/nlohmann share/cmake/nlohmann_json
    headers tomlplusplus libtomlplusplus-dev include/toml++
    headers xxhash libxxhash-dev include/xxhash.h
}

make_astcenc() {
    enter astc-encoder
    sse2="-DASTCENC_SSE=20 -DASTCENC_AVX=0 -DASTCENC_NEON=0 -DASTCENC_SVE=0 -DASTCENC_POPCNT=0 -DASTCENC_F16C=0"
    by_hand astcenc g++ "-ffp-contract=off $sse2" Source/astcenc_*.cpp
    cp Source/astcenc.h "$prefix/include"
    describe astcenc "" -lastcenc "$version"
}

make_deflate() {
    enter libdeflate
    by_hand deflate gcc -I. lib/*.c lib/x86/*.c
    cp libdeflate.h "$prefix/include"
    describe libdeflate "" -ldeflate
}

# Only the mesh decoder, as one file: Draco's own build would take several times as long.
make_draco() {
    enter draco
    cd src
    printf '#define DRACO_%s_SUPPORTED\n' MESH_COMPRESSION NORMAL_ENCODING STANDARD_EDGEBREAKER >draco/draco_features.h
    find draco/attributes draco/compression/attributes draco/compression/bit_coders draco/compression/entropy \
        draco/compression/mesh draco/core draco/metadata -name '*.cc' | sort |
        grep -vE '_test|encoder\.cc|encoder_(impl|factory)|encoders_|encoding\.cc|kd_tree|cycle_timer|structural|property_' >sources
    printf 'draco/%s.cc\n' compression/point_cloud/point_cloud_decoder mesh/corner_table mesh/mesh \
        mesh/mesh_attribute_corner_table point_cloud/point_cloud >>sources
    sed 's/.*/#include "&"/' sources >decoder.cc
    by_hand draco g++ "-std=c++17 -w -I." decoder.cc
    find draco -name '*.h' -exec cp --parents -t "$prefix/include" {} +
    describe draco "" -ldraco
}

make_fmt() {
    enter fmtlib
    with_cmake -DFMT_TEST=OFF -DFMT_DOC=OFF
}

make_meshoptimizer() {
    enter meshoptimizer
    with_cmake
}

make_pugixml() {
    enter pugixml
    with_cmake
}

make_qhull() {
    enter qhull
    cd src
    by_hand qhullstatic_r gcc -ffp-contract=off libqhull_r/*.c
    cp --parents libqhull_r/*.h "$prefix/include"
    describe qhullstatic_r "" -lqhullstatic_r "$version"
}

make_tbb() {
    enter onetbb
    with_cmake -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF -DTBB_ENABLE_IPO=OFF \
        -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON
}

make_utf8proc() {
    enter utf8proc
    by_hand utf8proc gcc -DUTF8PROC_STATIC utf8proc.c
    cp utf8proc.h "$prefix/include"
    describe libutf8proc -DUTF8PROC_STATIC -lutf8proc
}

make_uv() {
    enter libuv1
    by_hand uv gcc "-Iinclude -Isrc -DWIN32_LEAN_AND_MEAN -D_WIN32_WINNT=0x0602" src/*.c src/win/*.c
    cp -R include "$prefix"
    describe libuv-static "" "-luv -ldbghelp -lpsapi -liphlpapi -luserenv -lws2_32"  # Newer versions need dbghelp.
}

make_stb() {
    headers stb libstb-dev include/stb
    cd "$work/source"
    for part in image image_write rect_pack; do
        printf '#define STB_%s_IMPLEMENTATION\n#include <stb/stb_%s.h>\n' "$(echo $part | tr '[:lower:]' '[:upper:]')" $part >$part.c
    done
    by_hand stb gcc "-I$prefix/include" ./*.c
    describe stb "-I$prefix/include/stb" -lstb
}

make_glfw() {
    enter glfw3
    with_cmake -DGLFW_BUILD_EXAMPLES=OFF -DGLFW_BUILD_TESTS=OFF -DGLFW_BUILD_DOCS=OFF
}

make_epoxy() {
    fetch libepoxy --tar-only  # The release as it is: nothing of Debian's is needed.
    tar -xf ./*.orig.tar.*
    cd ./*/
    cp COPYING "$prefix/share/licences/libepoxy.txt"
    printf "[binaries]\nc = '%s'\nar = '%s'\n" "$host-gcc-posix" "$host-ar" >../cross.ini
    printf "[host_machine]\nsystem = 'windows'\ncpu_family = 'x86_64'\ncpu = 'x86_64'\nendian = 'little'\n" >>../cross.ini
    meson setup ../build --cross-file ../cross.ini --prefix "$prefix" --libdir lib --default-library static \
        -Ddebug=false -Doptimization=1 -Dtests=false -Degl=no -Dglx=no -Dx11=false
    ninja -C ../build -j "$jobs" install
    describe epoxy -DEPOXY_PUBLIC=extern "-lepoxy -lopengl32 -lgdi32"
}

make_imgui() {
    enter imgui
    by_hand imgui g++ "-O1 -I. -I$prefix/include -I$prefix/include/stb -DIMGUI_DISABLE_DEMO_WINDOWS" \
        imgui*.cpp misc/cpp/*.cpp backends/imgui_impl_glfw.cpp backends/imgui_impl_opengl3.cpp
    mkdir -p "$prefix/include/imgui/backends"
    cp ./*.h misc/cpp/*.h "$prefix/include/imgui"
    cp backends/*.h "$prefix/include/imgui/backends"
    describe imgui "-I$prefix/include/imgui -I$prefix/include/stb" "-limgui -lstb -lglfw3 -limm32 -lgdi32"
}

make_zlib() {
    # Debian has built this one for MinGW already.
    cp /usr/share/doc/libz-mingw-w64/copyright "$prefix/share/licences/zlib.txt"
    (cd "/usr/$host" && cp --parents include/zconf.h include/zlib.h lib/libz.a "$prefix")
    enter minizip
    by_hand minizip gcc "" ioapi.c unzip.c
    cp ioapi.h unzip.h "$prefix/include"
    describe minizip "" "$prefix/lib/libminizip.a $prefix/lib/libz.a"
}

make_assimp() {
    headers utfcpp libutfcpp-dev include/utf8.h include/utf8
    enter assimp
    patch -p1 --reverse <debian/patches/use-system-libdraco.patch  # Only its glTF reader needs Draco.
    # Most of its files spend longer in these headers than in their own code.
    printf '#include <%s>\n' algorithm functional map memory sstream unordered_map assimp/scene.h >code/common.hpp
    # shellcheck disable=SC2016  # CMake expands these.
    echo 'target_precompile_headers(assimp PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/code/common.hpp>")' >>code/CMakeLists.txt
    # Without the formats that kiln reads itself. More optimisation would double the longest step here.
    with_cmake -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG -w -I$prefix/include/stb" -DASSIMP_NO_EXPORT=ON \
        -DASSIMP_BUILD_FBX_IMPORTER=OFF -DASSIMP_BUILD_GLTF_IMPORTER=OFF -DASSIMP_BUILD_OBJ_IMPORTER=OFF \
        -DASSIMP_BUILD_ZLIB=OFF -DASSIMP_BUILD_TESTS=OFF -DASSIMP_WARNINGS_AS_ERRORS=OFF
    # Debian's patches take these two out of Assimp, and its CMake package does not name them.
    sed -i "s|INTERFACE_LINK_LIBRARIES \"|&$prefix/lib/libpugixml.a;$prefix/lib/libminizip.a;|" \
        "$prefix"/lib/cmake/assimp-*/assimpTargets.cmake
}

make_zstd() {
    enter libzstd
    by_hand zstd gcc "-DZSTD_DISABLE_ASM -DZSTD_LEGACY_SUPPORT=0" lib/common/*.c lib/compress/*.c lib/decompress/*.c
    cp lib/zstd.h lib/zstd_errors.h "$prefix/include"
    describe libzstd "" -lzstd "$version"
}

make_png() {
    enter libpng1.6
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h
    rm pngtest.c
    by_hand png gcc "-I$prefix/include" png*.c
    cp png.h pngconf.h pnglibconf.h "$prefix/include"
    describe libpng "" -lpng "$version"
    describe zlib "" -lz
}

make_jpeg() {
    enter libjpeg-turbo
    # Its vector code needs an assembler, and gives the same pixels.
    with_cmake -DENABLE_SHARED=OFF -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF
}

make_webp() {
    enter libwebp
    by_hand webp gcc -I. src/dec/*.c src/dsp/*.c src/utils/*.c
    mkdir -p "$prefix/include/webp"
    cp src/webp/decode.h src/webp/types.h "$prefix/include/webp"
    describe libwebp "" -lwebp "$version"
}

make_tiff() {
    enter tiff
    with_cmake -Dtiff-tools=OFF -Dtiff-tests=OFF -Dtiff-contrib=OFF -Dtiff-docs=OFF -Dcxx=OFF -Dlibdeflate=OFF -Dwebp=OFF
}

make_imath() {
    enter imath
    with_cmake
}

make_openexr() {
    enter openexr
    with_cmake -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" -DOPENEXR_BUILD_TOOLS=OFF -DOPENEXR_INSTALL_EXAMPLES=OFF
    describe OpenEXR "-I$prefix/include/OpenEXR -I$prefix/include/Imath" \
        "-lOpenEXR-3_1 -lIlmThread-3_1 -lIex-3_1 -lImath-3_1 -lz" 3.1
}

make_gtest() {
    fetch googletest  # Not shipped, so its licence is not kept.
    cd ./*/
    with_cmake -DCMAKE_CXX_FLAGS_RELEASE=-O0
}

# What the compiler itself links in.
make_runtimes() {
    cp /usr/share/doc/gcc-mingw-w64-base/copyright "$prefix/share/licences/gcc-runtime.txt"
    cp /usr/share/doc/mingw-w64-common/copyright "$prefix/share/licences/mingw-w64.txt"
    # Debian's notices point to these.
    for text in Apache-2.0 GPL-3; do cp "/usr/share/common-licenses/$text" "$prefix/share/licences/$text.txt"; done
}

for name in headers runtimes deflate draco fmt meshoptimizer pugixml qhull tbb utf8proc uv stb glfw epoxy imgui gtest zlib \
    zstd png jpeg webp tiff astcenc imath openexr assimp; do
    [ ! -e "$work/done/$name" ] || continue
    echo "Building $name for Windows; see $work/$name.log"
    rm -rf "$work/source"
    mkdir "$work/source"
    "make_$name" >"$work/$name.log" 2>&1
    cd "$work"
    touch "done/$name"
done
rm -rf "$work/source"
