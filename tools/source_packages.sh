# shellcheck shell=sh disable=SC2154
# Downloads Debian's source packages. A script includes this file after it has set `root` to the repository and `work` to
# a folder of its own.

private_apt() {
    "$root/tools/private_apt.sh" "$work/apt" "$@"
}

updated=
update_lists() {
    [ -z "$updated" ] || return 0
    mkdir -p "$work/apt"
    archives=$("$root/tools/debian_sources.sh")
    # Debian 13 stands in for what a mirror lacks.
    printf '%s\n' "$archives" "${archives%% *} trixie" | sort -u | sed 's/^/deb-src /; s/$/ main/' >"$work/apt/sources.list"
    private_apt apt-get update
    updated=yes
}

# fetch SOURCE_PACKAGE [APT_OPTION]: downloads it into a new folder, and enters that. It takes the newest version of this
# machine's release that the mirror has, or else Debian 13's.
fetch() {
    update_lists
    package=$1
    shift
    mkdir -p "$work/source/$package"
    cd "$work/source/$package" || return
    offers=$(private_apt apt-cache madison "$package" | awk -v name="$package" '$1 == name { print $3, $6 }' | sort -rV)
    for version in $(echo "$offers" | awk '!/ trixie/ { print $1 }') $(echo "$offers" | awk '/ trixie/ { print $1 }'); do
        if private_apt apt-get source --only-source "$@" "$package=$version"; then return 0; fi
    done
    echo "No version of $package could be downloaded." >&2
    return 1
}
