#!/bin/sh
# Installs what is missing from the named groups of apt-packages.txt.
#
#     tools/install_packages.sh GROUP...
set -eu
list="$(dirname "$0")/../apt-packages.txt"

if ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt, so nothing was installed; apt-packages.txt lists what the project needs."
    exit 0
fi

# With the names that they provide, which is how a package that was renamed keeps its old name.
installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}, ${Provides}\n' |
    sed -n 's/^installed //p' | tr , '\n' | awk '{ print $1 }')

missing=
for group in "$@"; do
    packages=$(awk -v group="$group" '
        /^# \[/ { wanted = $0 ~ "^# \\[([a-z]+ )*" group "[] ]" }
        wanted && /^[a-z0-9]/ { print $1 }' "$list")
    for package in $packages; do
        echo "$installed" | grep -qxF "$package" || missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" -eq 0 ]; then as_root="env"; else as_root="sudo"; fi
$as_root apt-get update -qq
known=$(apt-cache --all-names pkgnames)
wanted=
for package in $missing; do
    if echo "$known" | grep -qxF "$package"; then
        wanted="$wanted $package"
    else
        echo "This system has no package $package; going on without it. On Ubuntu, enable the universe component."
    fi
done
[ -n "$wanted" ] || exit 0

echo "Installing:$wanted"
# shellcheck disable=SC2086  # One word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $wanted
