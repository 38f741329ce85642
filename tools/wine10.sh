#!/bin/sh
# Runs a Windows program under Debian 13's Wine 10, whose HLSL compiler takes ordinary shaders as Wine 8's does not.
# The first run installs that Wine, with Mesa and Xvfb, into ROOT. It needs root's rights, for chroot.
# The program sees only the current folder of this machine, which must hold it and its files.
#
#     tools/wine10.sh ROOT [PROGRAM ARGUMENT...]
set -eu
[ "$(id -u)" -eq 0 ] || exec sudo "$0" "$@"
root=$1
shift

if [ ! -e "$root/ready" ]; then
    sources=$("$(dirname "$0")/debian_sources.sh")
    echo "Installing Wine 10 into $root"
    rm -rf "$root"
    mkdir -p "$root"
    unshare --mount debootstrap --variant=minbase trixie "$root" "${sources%% *}" >"$root.log"
    DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install --yes --no-install-recommends \
        wine wine64 libgl1 libgl1-mesa-dri xauth xvfb >>"$root.log" 2>&1
    chroot "$root" apt-get clean
    mkdir "$root/here"
    touch "$root/ready"
fi
[ $# -gt 0 ] || exit 0

# In namespaces of its own, so that the mounts, Wine's server and the X server all end with it.
# shellcheck disable=SC2016  # The inner shell expands these.
exec unshare --mount --net --pid --fork --kill-child sh -ec '
    mount -t proc proc "$0/proc"
    mount -t tmpfs tmpfs "$0/tmp"
    mount --bind . "$0/here"
    chroot "$0" env -i -C /here PATH=/usr/bin HOME=/root LANG=C.UTF-8 WINEDEBUG=-all xvfb-run wine "$@"' "$root" "$@"
