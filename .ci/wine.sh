#!/usr/bin/env bash
# Sets up Windows Python under Wine for tests/addin/wine, on Debian. Each step is skipped when it is already done.
# Needs uv and micromamba on the PATH, and root if Wine is not installed yet.
set -euo pipefail

home=${CLUSTERBOOK_WINE:-$HOME/.cache/clusterbook-wine}
project=$(cd "$(dirname "$0")/.." && pwd)
export WINEPREFIX=$home/prefix WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe=;ucrtbase=n,b"
drive=$WINEPREFIX/drive_c
# The space is there on purpose: many users' folders have one.
environment="$drive/My Tools/clusterbook"

# Python under Wine dies when its output is a file, so it always goes through a pipe.
windows() { timeout 300 wine "$@" 2>&1 </dev/null | cat; }

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-ld >/dev/null; then
    apt-get update -q
    DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends wine wine64 binutils-mingw-w64-x86-64
fi

mkdir -p "$home"
if [ ! -e "$drive/windows/system32/bcryptprimitives.dll" ]; then
    windows wineboot -i
    windows winecfg -v win10
    wineserver -w # COM hangs in a prefix whose first server is still running.
    # Rust libraries ask this DLL for random numbers, and Wine 8 does not have it.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/forward.def"
    x86_64-w64-mingw32-ld --shared -e 0 -o "$drive/windows/system32/bcryptprimitives.dll" "$home/forward.def"
fi

if [ ! -e "$environment/Scripts/python.exe" ]; then
    rm -rf "$drive/python"
    micromamba create -qy --platform win-64 -p "$drive/python" --override-channels -c conda-forge python=3.11
    rm -rf "$drive/python/lib" # Made for Linux; it would hide Lib.
    windows 'C:\python\python.exe' -m venv --without-pip 'C:\My Tools\clusterbook'
fi

packages=$environment/Lib/site-packages
uv pip install -q --python-platform windows --python-version 3.11 --only-binary :all: \
    --target "$packages" -r "$project/pyproject.toml"
# A real install puts xlwings' DLLs at the root of the environment.
cp -u "$packages"/xlwings*.dll "$environment"
