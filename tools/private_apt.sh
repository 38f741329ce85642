#!/bin/sh
# Runs apt with lists of its own, so that the machine's stay as they are and root is not needed.
# FOLDER/sources.list names the archives. To this apt, no package is installed.
#
#     tools/private_apt.sh FOLDER apt-get|apt-cache ARGUMENT...
set -eu
folder=$1 program=$2
shift 2
mkdir -p "$folder/lists/partial" "$folder/cache/archives/partial"
exec "$program" -qq -o Dir::Etc::SourceList="$folder/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$folder/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$folder/cache" \
    -o APT::Sandbox::User="$(id -un)" "$@"
