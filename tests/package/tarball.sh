#!/bin/sh
# Unpacks the tarball outside the checkout, builds its examples against it as a game would, and runs their tests on them.
#
#     tarball.sh TARBALL
set -eu
tests=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/meshkiln"
tar --extract --file "$1" --directory "$work/meshkiln" --strip-components 1
cd "$work"

for example in c level; do
    cmake -G Ninja -S "meshkiln/share/meshkiln/examples/$example" -B $example -DCMAKE_PREFIX_PATH="$work/meshkiln"
    cmake --build $example --parallel "${JOBS:-$(nproc)}"
done
KILN=$work/meshkiln/bin/kiln KILN_C=$(find "$work/meshkiln" -name libkiln_c.so) KILN_EXAMPLE=$work/c/example_c \
    python3 -B "$tests/c/test_c.py" Example Calls
KILN_EXAMPLE=$work/level/example_level KILN_ASSETS=$work/level python3 -B "$tests/examples/test_level.py"
echo "The C interface and the level run from the tarball."
