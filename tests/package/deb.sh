#!/bin/sh
# Installs the .deb in a bare Debian 12, where it has only what it declares, and cooks and draws a sample there.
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

# shellcheck disable=SC2016  # The inner shell expands these.
steps='"$0" convert "$1/robot/Robot.fbx" -o "$2" && "$0" render "$2/Robot.kmesh" --clip Walk --time 0.3 --no-ground -o "$2/Robot.png"'
"$repository/tools/debian_root.sh" "$root" bookworm "$(ls "$build"/packages/*.deb)" \
    sh -c "$steps" kiln /usr/share/meshkiln/samples installed
sh -c "$steps" "$build/bin/kiln" "$repository/samples" built
diff --recursive --exclude=.kiln installed built
rm -rf "$root"
echo "The .deb cooks and draws as the build does."
