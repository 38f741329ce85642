#!/bin/sh
# Installs the .deb in a bare Debian 12, where it has only what it declares, and runs a day's commands there.
# The results must be those of the build that it was packed from.
#
#     deb.sh BUILD_FOLDER
set -eu
build=$(cd "$1" && pwd)
repository=$(cd "$(dirname "$0")/../.." && pwd)
root=$build/packages/debian
rm -rf "$root" "$build/packages/check"
mkdir "$build/packages/check"
cd "$build/packages/check"

cp "$repository/tests/package/daily_use.sh" .
"$repository/tools/debian_root.sh" "$root" bookworm "$(ls "$build"/packages/*.deb)" \
    sh daily_use.sh kiln /usr/share/meshkiln/samples installed
sh daily_use.sh "$build/bin/kiln" "$repository/samples" built
diff --recursive --exclude=.kiln installed built
rm -rf "$root"
echo "The .deb cooks, packs and draws as the build does."
