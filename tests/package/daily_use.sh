#!/bin/sh
# Starts a project from the samples, and takes it through each daily command to a pack.
#
#     daily_use.sh KILN SAMPLES NEW_FOLDER
set -eu
kiln=$1 samples=$2
mkdir "$3"
cd "$3"
cp -R "$samples/house" "$samples/robot" .

"$kiln" init
"$kiln" build --dry-run | grep '^5 to cook, 0 up to date, 0 failed'
test ! -e cooked
test -z "$("$kiln" build --strict --quiet 2>&1 || echo failed)"
"$kiln" build | grep '^0 cooked, 5 up to date, 0 failed'
"$kiln" biuld 2>&1 | grep 'did you mean "build"'

"$kiln" pack cooked -o game.kpak --compress
"$kiln" info game.kpak >entries.txt
grep robot/Robot@Walk.kclip entries.txt
echo 'f 1 5 9' >>house/House.obj
"$kiln" build | grep '^1 cooked, 4 up to date, 0 failed'
"$kiln" pack cooked -o patch.kpak --base game.kpak
"$kiln" info patch.kpak >patched.txt
grep house/House.kmesh patched.txt
if grep Robot patched.txt; then exit 1; fi

# These need the programs and libraries that kiln finds only as it runs.
"$kiln" render cooked/robot/Robot.kmesh --clip Walk --time 0.3 --no-ground -o Robot.png
"$kiln" convert robot/Robot.fbx -o astc --textures ktx2 --texture-codec astc --texture-max-size 32
printf 'solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n' >face.stl
"$kiln" convert face.stl -o other

cp -R cooked kept
"$kiln" clean
test -z "$(find cooked -name '*.kmesh')"
