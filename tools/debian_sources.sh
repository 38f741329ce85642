#!/bin/sh
# Prints the address and suite of each of Debian's own archives that this machine's apt uses, the main one first.
set -eu
# shellcheck disable=SC2016  # These are apt's fields, not the shell's.
found=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' 'Created-By: Packages' | sort -u -k2)
if [ -z "$found" ]; then
    echo "apt knows none of Debian's archives; this needs Debian 12, after \`apt-get update\`." >&2
    exit 1
fi
echo "$found"
