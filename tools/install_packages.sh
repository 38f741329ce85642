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

missing=
for group in "$@"; do
    packages=$(awk -v group="$group" '
        /^# \[/ { wanted = $0 ~ "^# \\[([a-z]+ )*" group "[] ]" }
        wanted && /^[a-z0-9]/ { print $1 }' "$list")
    for package in $packages; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
if [ "$(id -u)" -eq 0 ]; then as_root="env"; else as_root="sudo"; fi
$as_root apt-get update -qq
# shellcheck disable=SC2086  # One word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
