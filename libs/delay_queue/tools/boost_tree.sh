# Testing inside a real Boost tree, which also builds Boost for other platforms.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

# shellcheck shell=bash
source libs/delay_queue/tools/run_tests.sh

# Unpacks Debian's boost1.81 source package, once, and sets boost_tree to its folder. It uses the
# system's mirrors, but a source list and an index of its own.
need_boost_tree() {
    need_to_build dpkg-dev:dpkg-source bison:bison
    local home=$PWD/.build/boost
    boost_tree=$home/tree
    [[ ! -d $boost_tree ]] || return 0
    mkdir -p "$home/lists/partial"
    as_root apt-get update -qq
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' |
        sort -u >"$home/sources.list"
    local options=(-qq -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$home/lists" -o "Dir::Cache=$home" -o APT::Sandbox::User="$(id -un)")
    (cd "$home" && apt-get "${options[@]}" update && apt-get "${options[@]}" source boost1.81) >&2
    mv "$home"/boost1.81-*/ "$boost_tree"
}

# Exports the library into that tree and runs its tests and examples there. Arguments go to b2.
test_in_boost_tree() (
    need_boost_tree
    rm -rf "$boost_tree/libs/delay_queue"
    ./run export "$boost_tree" >/dev/null
    cd "$boost_tree" || exit
    if [[ ! -x b2 ]]; then # Debian leaves the generated parser out
        (cd tools/build/src/engine && bison -d -o jamgram.cpp jamgram.y) >bootstrap.log 2>&1
        ./bootstrap.sh >>bootstrap.log 2>&1 || fail "b2 does not build: $(tail bootstrap.log)"
    fi
    [[ -d boost ]] || ./b2 -d0 headers >/dev/null
    [[ " $* " == *" libs/"* ]] || set -- libs/delay_queue/{test,example,doc} "$@"
    run_tests bin.v2 ./b2 cxxstd=20 "$@"
)
