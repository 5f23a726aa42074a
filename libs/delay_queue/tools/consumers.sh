#!/usr/bin/env bash
# Builds the README's example in every way that users include the library.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_build make:make git:git pkg-config:pkg-config file:file
repository=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/app"
cp test/consumer/CMakeLists.txt "$work/app"
cp test/consumer/Jamroot.in "$work/app/Jamroot"
readme_block cpp 'int main' >"$work/app/app.cpp"
compiler_line=$(readme_block sh -lboost_thread)

# check TITLE COMMAND... runs COMMAND in a fresh copy of the user's project, and then its ./app.
check() {
    rm -rf "$work/run"
    cp -R "$work/app" "$work/run"
    set +e
    (
        set -e
        cd "$work/run"
        "${@:2}"
        [[ $(./app) == $'sooner\nlater' ]]
    ) >"$work/log" 2>&1
    local status=$?
    set -e
    ((status == 0)) || fail "$1:"$'\n'"$(cat "$work/log")"
    echo "ok  $1"
}

with_readme_line() {
    cp -R "$repository/include" .
    eval "$compiler_line"
}

with_cmake() {
    cmake -Werror=dev -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DWAY="$1" -DFROM="$2" "${@:3}" .
    cmake --build .
    # It adds no tests, options, installed files or warning flags to its parent.
    [[ $(ctest -N) == *"Total Tests: 0"* && $(cmake -LA -N .) != *CPACK* ]]
    [[ $(cat compile_commands.json) != *" -W"* ]]
    cmake --install . --prefix installed
    [[ ! -e installed ]]
}

with_pkg_config() {
    export PKG_CONFIG_PATH=$1/share/pkgconfig
    pkg-config --exact-version="$version" boost_delay_queue
    eval "g++ -std=c++23 app.cpp -o app $(pkg-config --cflags --libs boost_delay_queue)"
}

# On Linux, Boost.Thread is the only library to link, and the first release's -std=c++20 will do.
with_b2_install() {
    (cd "$repository" && b2 install --prefix="$work/b2")
    g++ -std=c++20 -I"$work/b2/include" app.cpp -o app -lboost_thread
}

version=$(sed -n 's/^#define .*_VERSION_[A-Z]* \([0-9]*\)$/\1/p' include/boost/delay_queue/version.hpp |
    paste -sd.)
{
    cmake -S . -B "$work/build"
    cmake --install "$work/build" --prefix "$work/first"
    mv "$work/first" "$work/moved"
    (cd "$work/build" && cpack)
    tar -xf "$work/build/boost_delay_queue-$version.tar.gz" -C "$work"
    dpkg-deb -x "$work/build/libboost-delay-queue-dev_${version}_all.deb" "$work/deb"
} >/dev/null

check "the README's compiler line" with_readme_line
check "add_subdirectory" with_cmake subdirectory "$repository"
check "add_subdirectory, Boost found already" with_cmake subdirectory "$repository" -DFIND_BOOST_FIRST=thread
check "FetchContent" with_cmake fetch "$repository"
check "find_package, from a moved prefix" with_cmake package "$work/moved"
check "find_package, other parts of Boost found already" with_cmake package "$work/moved" -DFIND_BOOST_FIRST=system
check "find_package, from the .deb" with_cmake package "$work/deb/usr"
check "pkg-config, from the .tar.gz" with_pkg_config "$work/boost_delay_queue-$version"
check "b2 use-project" env FROM="$repository" b2
check "b2 install" with_b2_install

for prefix in moved deb/usr b2; do
    cmp example/scheduler/scheduler.hpp "$work/$prefix/share/doc/boost_delay_queue/examples/scheduler/scheduler.hpp"
    cmp libs/delay_queue/package/delay_queue_gdb.py "$work/$prefix/share/boost_delay_queue/delay_queue_gdb.py"
done
echo "ok  the example scheduler and the gdb printers are installed"
