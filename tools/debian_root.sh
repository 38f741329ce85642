#!/bin/sh
# Runs a command in a bare Debian system, with no network. The first run installs that system into ROOT, with the
# packages that are named and only what they depend on. A package may be the path of a .deb, or @GROUP for a group
# of apt-packages.txt.
# The command sees only the current folder of this machine. This needs root's rights, for chroot.
#
#     tools/debian_root.sh ROOT SUITE "PACKAGE..." [COMMAND...]
set -eu
[ "$(id -u)" -eq 0 ] || exec sudo "$0" "$@"
root=$1 suite=$2 packages=$3
tools=$(dirname "$0")
owner=${SUDO_UID:-0}:${SUDO_GID:-0}
shift 3

if [ ! -e "$root/ready" ]; then
    sources=$("$tools/debian_sources.sh")
    echo "Installing Debian $suite into $root; see $root.log"
    rm -rf "$root"
    mkdir -p "$root"
    unshare --mount debootstrap --variant=minbase "$suite" "$root" "${sources%% *}" >"$root.log"
    wanted=
    groups=
    for package in $packages; do
        case $package in
            *.deb) cp "$package" "$root/tmp" && wanted="$wanted /tmp/${package##*/}" ;;
            @*) groups="$groups ${package#@}" ;;
            *) wanted="$wanted $package" ;;
        esac
    done
    # shellcheck disable=SC2086  # One word for each package.
    DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install --yes --no-install-recommends $wanted >>"$root.log" 2>&1
    mkdir "$root/tmp/tools"
    cp "$tools/install_packages.sh" "$root/tmp/tools"
    cp "$tools/../apt-packages.txt" "$root/tmp"
    # shellcheck disable=SC2086  # One word for each group.
    chroot "$root" /tmp/tools/install_packages.sh $groups >>"$root.log" 2>&1
    chroot "$root" apt-get clean
    mkdir "$root/here"
    touch "$root/ready"
    chown -hR "$owner" "$root" "$root.log"  # So that `make clean` can remove it.
fi
[ $# -gt 0 ] || exit 0

# In namespaces of its own, so that the mounts, and any servers that the command starts, end with it.
# shellcheck disable=SC2016  # The inner shell expands these.
exec unshare --mount --net --pid --fork --kill-child sh -ec '
    mount -t proc proc "$0/proc"
    mount -t tmpfs tmpfs "$0/tmp"
    mount --rbind /dev "$0/dev"
    mount --bind . "$0/here"
    owner=$1
    shift
    chroot --userspec="$owner" "$0" env -i -C /here PATH=/usr/bin HOME=/root LANG=C.UTF-8 "$@"' "$root" "$owner" "$@"
