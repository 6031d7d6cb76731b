#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing.
set -euo pipefail

missing=()
for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so the build relies on your equivalents of: ${missing[*]}"
    exit 0
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
[ "$EUID" -eq 0 ] || apt=(sudo "${apt[@]}")
echo "Installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends "${missing[@]}"
