#!/usr/bin/env bash
# Packs a built binary for Debian, with its manual page and shell completions: deb.sh BINARY FOLDER
set -euo pipefail
binary=$1 out=$2
repository=$(cd "$(dirname "$0")/../.." && pwd)
version=$("$binary" --version | cut -d' ' -f2)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
umask 022
chmod 755 "$root"

put() { mkdir -p "$root/$(dirname "$1")" && cat >"$root/$1"; }
install -D -m 755 "$binary" "$root/usr/bin/genxevo"
"$binary" man | gzip -9n | put usr/share/man/man1/genxevo.1.gz
"$binary" completions bash | put usr/share/bash-completion/completions/genxevo
"$binary" completions zsh | put usr/share/zsh/vendor-completions/_genxevo
"$binary" completions fish | put usr/share/fish/vendor_completions.d/genxevo.fish
put usr/share/doc/genxevo/copyright <"$repository/LICENSE"
cp -r "$repository"/{README.md,SECURITY.md,docs} "$root/usr/share/doc/genxevo/"

glibc=$(grep -aoE 'GLIBC_2\.[0-9]+' "$binary" | sort -uV | tail -n 1)
put DEBIAN/control <<CONTROL
Package: genxevo
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The genxevo contributors
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: libc6 (>= ${glibc#GLIBC_}), libgcc-s1
Recommends: chromium, chromium-driver, python3-venv
Section: devel
Priority: optional
Description: MCP server that gives agents the facts to repair Selenium tests
 It records what the page held when a Python + Selenium test failed, finds the
 element that a broken locator meant, and proves that a repair is real.
CONTROL
mkdir -p "$out"
dpkg-deb --root-owner-group --build "$root" "$out"
