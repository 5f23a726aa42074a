# What the commands share. They all run from the top of the repository.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

# shellcheck shell=bash

set -euo pipefail

jobs=$(getconf _NPROCESSORS_ONLN)

fail() {
    echo "error: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

system_apt() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

# Whether PACKAGE[:FILE] is present. FILE is a command or a library, and it may come from anywhere.
have() {
    local file=${1#*:}
    case $1 in
    *:lib*) [[ $(LIBRARY_PATH=${BOOST_ROOT:+$BOOST_ROOT/lib:$BOOST_ROOT/stage/lib:}${LIBRARY_PATH:-} \
        c++ -print-file-name="$file.so" 2>/dev/null) == */* ]] ;;
    *:*) command -v "$file" >/dev/null ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
    esac
}

# Installs those of the Debian packages, each PACKAGE[:FILE], that are missing.
need() {
    local missing=() item
    for item; do
        have "$item" || missing+=("${item%%:*}")
    done
    ((${#missing[@]} > 0)) || return 0
    [[ -z ${DELAY_QUEUE_INSTALLED:-} ]] || fail "add these to the list in .ci/run: ${missing[*]}"
    command -v apt-get >/dev/null ||
        fail "install these (the names are Debian's), then run this again: ${missing[*]}"
    echo "Installing ${missing[*]}" >&2
    system_apt update >&2
    system_apt install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME PACKAGE... installs from conda-forge, once, into $conda/NAME.
conda=$PWD/.build/conda
need_conda() {
    [[ ! -e $conda/$1/complete ]] || return 0
    command -v micromamba >/dev/null || fail "micromamba is needed, to install from conda-forge: ${*:2}"
    echo "Installing ${*:2}" >&2
    rm -rf "${conda:?}/$1"
    micromamba create -y -q -p "$conda/$1" --override-channels -c conda-forge "${@:2}" >&2
    touch "$conda/$1/complete"
}

need_to_build() {
    (($(g++ -dumpversion | cut -d. -f1) + 0 >= 16)) || fail "the g++ on the path must be version 16 or later"
    need libboost-tools-dev:b2 libboost-thread-dev:libboost_thread \
        libboost-chrono-dev:libboost_chrono libboost-atomic-dev:libboost_atomic "$@"
}

need_to_test() {
    need_to_build libboost-test-dev:libboost_unit_test_framework \
        libboost-context-dev:libboost_context "$@"
}

# Prints the option that gives clang the standard library of the g++ on the path.
gcc_library_for_clang() {
    echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
}

# Builds TARGET... optimised, printing only what goes wrong. Programs land in .build/bin.
build() {
    local log
    log=$(b2 -j"$jobs" variant=release "$@" 2>&1) || fail "the build failed:"$'\n'"$log"
}

# Prints the first block of LANGUAGE in the README that has TEXT in it.
readme_block() {
    awk -v fence="\`\`\`$1" -v text="$2" '
        inside && $0 == "```" { inside = 0; if (index(block, text)) { printf "%s", block; exit } }
        inside { block = block $0 "\n" }
        $0 == fence { inside = 1; block = "" }' README.md
}
