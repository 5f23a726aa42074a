# Testing inside a real Boost tree, which also builds Boost for other platforms.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

# shellcheck shell=bash
source libs/delay_queue/tools/run_tests.sh

# need_boost_tree AGE unpacks one of Debian's source packages of Boost, once, and sets boost_tree to
# its folder. An `old` one is 1.81, before Boost was modular. The `newest` is the last in Debian's
# testing suite. It uses the system's mirrors, but a source list and an index of its own.
need_boost_tree() {
    need_to_build bison:bison xz-utils:xz
    local home=$PWD/.build/boost/$1 suite=testing package=boost1.81
    boost_tree=$home/tree
    [[ ! -d $boost_tree ]] || return 0
    [[ $1 == newest ]] || suite=bookworm
    mkdir -p "$home/lists/partial" "$home/unpacked"
    system_apt update
    # shellcheck disable=SC2016
    echo "deb-src $(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p) $suite main" \
        >"$home/sources.list"
    local options=(-qq -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$home/lists" -o "Dir::Cache=$home" -o APT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update >&2
    [[ $1 == old ]] || package=$(apt-cache "${options[@]}" showsrc boost-defaults |
        sed -n 's/^Version: \(1\.[0-9]*\).*/boost\1/p' | sort -V | tail -1)
    (cd "$home" && apt-get "${options[@]}" source --tar-only "$package") >&2
    tar -xf "$home/$package"_*.orig.tar.* -C "$home/unpacked" --strip-components=1
    mv "$home/unpacked" "$boost_tree"
}

# enter_boost_tree AGE exports the library into that tree, and goes there.
enter_boost_tree() {
    need_boost_tree "$1"
    rm -rf "$boost_tree/libs/delay_queue"
    ./run export "$boost_tree" >/dev/null
    cd "$boost_tree" || exit
    if [[ ! -x b2 ]]; then # Debian leaves the generated parser out
        (cd tools/build/src/engine && bison -d -o jamgram.cpp jamgram.y) >bootstrap.log 2>&1
        ./bootstrap.sh >>bootstrap.log 2>&1 || fail "b2 does not build: $(tail bootstrap.log)"
    fi
    [[ -d boost ]] || ./b2 -d0 headers >/dev/null
}
