#!/usr/bin/env bash
# Runs the tests on other compilers, Boost versions and platforms. Names pick some of them.
#
# Targets such as test//store_test or example//example-hello narrow each to those.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/boost_tree.sh

home=$PWD/.build/matrix
mkdir -p "$home"

# Writes a b2 configuration with one toolset, and prints the option that selects it.
using() {
    echo "using $* ;" >"$home/$name.jam"
    echo "--user-config=$home/$name.jam"
}

# Narrows this configuration to TARGET..., unless the caller has given some.
only() {
    ((${#targets[@]} > 0)) || targets=("$@")
}

# These two run the tests, in the repository and in the Boost tree of that age. The rest goes to b2.
here() {
    only test example doc
    run_tests ".build/$name" b2 --build-dir=".build/$name" "${targets[@]}" "$@"
}

in_tree() (
    only test example doc
    enter_boost_tree "$1"
    run_tests bin.v2 ./b2 cxxstd=23 "${targets[@]/#/libs/delay_queue/}" "${@:2}"
)

with_newer_boost() {
    need_conda boost libboost-devel=1.91
    BOOST_ROOT=$conda/boost here "$@"
}

with_clang() {
    need clang-22:clang++-22
    LD_LIBRARY_PATH=$(dirname "$(realpath "$(g++ -print-file-name=libstdc++.so)")") \
        here toolset=clang "$(using clang : 22 : clang++-22 "\"$(gcc_library_for_clang)\"")" "$@"
}

# with_zig TARGET B2_ARGUMENT... builds Boost and the tests for another system, and then links the
# README's program with the README's libraries.
with_zig() {
    need_conda zig zig=0.15
    export ZIG_GLOBAL_CACHE_DIR=$home/zig-cache ZIG_LOCAL_CACHE_DIR=$home/zig-cache
    local tools=$home/$name version=${name//-/_} libraries # b2 would split the name at a hyphen
    mkdir -p "$tools"
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$conda/zig/bin/zig" "c++ -target $1" >"$tools/clang++"
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$conda/zig/bin/zig" ar >"$tools/ar"
    chmod +x "$tools"/{clang++,ar}
    in_tree newest toolset="clang-$version" variant=release link=static pch=off "${@:2}" \
        "$(using clang : "$version" : "\"$tools/clang++\"" : "\"<archiver>$tools/ar\"" '<ranlib>true <triple>none')"

    need_boost_tree newest
    readme_block cpp 'int main' >"$tools/app.cpp"
    mapfile -t libraries < <(find "$boost_tree/bin.v2" -path "*-$version/*" -name 'libboost_*.a' -printf '-L%h\n')
    # shellcheck disable=SC2046
    "$tools/clang++" -std=c++23 -isystem "$boost_tree" "$tools/app.cpp" -o "$tools/app" "${libraries[@]}" \
        $(readme_block sh -lboost_thread | grep -o -- '-lboost.*')
}

# Installs the library and what it needs from the newest tree, with each build system, and runs the
# README's program on the result.
install_from_tree() {
    need make:make
    local work=$home/$name
    rm -rf "$work" && mkdir -p "$work/app"
    cp test/consumer/CMakeLists.txt "$work/app"
    readme_block cpp 'int main' >"$work/app/app.cpp"
    enter_boost_tree newest
    [[ -f libs/delay_queue/index.html ]]

    # --with names the compiled libraries. Those that are only headers are always installed.
    ./b2 -d0 -j"$jobs" --prefix="$work/b2" --with-{thread,chrono,atomic} link=static install >"$work/log" ||
        fail "b2 does not install: $(tail "$work/log")"
    g++ -std=c++23 -isystem "$work/b2/include" "$work/app/app.cpp" -o "$work/app/by-b2" \
        -L"$work/b2/lib" -lboost_thread -pthread
    {
        cmake -S . -B "$work/build" -DBOOST_INCLUDE_LIBRARIES=delay_queue -DCMAKE_INSTALL_PREFIX="$work/cmake"
        cmake --build "$work/build" -j"$jobs" --target install
        cmake -S "$work/app" -B "$work/app" -DWAY=boost -DFROM="$work/cmake"
        cmake --build "$work/app"
    } >/dev/null
    [[ $("$work/app/by-b2") == $'sooner\nlater' && $("$work/app/app") == $'sooner\nlater' ]]
    echo "2 passed, 0 failed"
}

waiting=(test//{waiting,wake_up,closing,soak,scheduler_stop}_test)

configuration() {
    case $name in
    no-interruptions)
        only "${waiting[@]}"
        here define=BOOST_THREAD_DONT_PROVIDE_INTERRUPTIONS
        ;;
    thread-v5-no-int128)
        only "${waiting[@]}" test//time_test
        here define=BOOST_THREAD_VERSION=5 cxxflags=-U__SIZEOF_INT128__
        ;;
    clang22) with_clang variant=release ;;
    clang22-sanitizers) # Asio 1.74 has to be told that this clang has coroutines
        need libclang-rt-22-dev
        only test//suite
        with_clang {address,undefined}-sanitizer=norecover cxxflags=-g1 \
            define=BOOST_ASIO_HAS_{CO_AWAIT,STD_COROUTINE}
        ;;
    gcc14)
        need_conda gcc14 gxx_linux-64=14 libboost-devel
        BOOST_ROOT=$conda/gcc14 here "$(using gcc : : "\"$conda/gcc14/bin/x86_64-conda-linux-gnu-g++\"")"
        ;;
    qt) # before everything else, in every source
        need qtbase5-dev pkg-config:pkg-config
        only test//strict_build example//example-scheduling
        here cxxflags="$(pkg-config --cflags Qt5Core | sed 's/-I/-isystem /g') -include QtCore/QObject" \
            define=QT_NO_VERSION_TAGGING pch=off
        ;;
    no-exceptions-no-rtti) # Boost.Test needs both, so this has its own program
        targets=(test//strict_build)
        here toolset=gcc variant=release
        with_clang
        ;;
    boost1.91) with_newer_boost variant=release ;;
    asio-sanitizers)
        only test//asio_test
        with_newer_boost thread-sanitizer=norecover
        with_newer_boost address-sanitizer=norecover undefined-sanitizer=norecover
        ;;
    asio-ts-executors)
        only test//strict_build example//example-event_loop
        here define=BOOST_ASIO_USE_TS_EXECUTOR_AS_DEFAULT
        ;;
    boost-tree)
        only "${waiting[@]}"
        in_tree old
        ;;
    newest-boost-tree) in_tree newest ;;
    newest-boost-install) install_from_tree ;;
    clang22-libc++)
        need_conda clang clangxx=22 libcxx-devel=22
        export LIBRARY_PATH=$conda/clang/lib LD_LIBRARY_PATH=$conda/clang/lib
        in_tree old toolset=clang stdlib=libc++ "$(using clang : 22 : "\"$conda/clang/bin/clang++\"")"
        ;;
    x86-32) # glibc, for its 32-bit time_t
        need libc6-i386
        with_zig x86-linux-gnu architecture=x86 address-model=32
        ;;
    musl)
        only "${waiting[@]}"
        with_zig x86_64-linux-musl architecture=x86 address-model=64
        ;;
    macos)
        only test//{header-delay_queue,strict_build,waiting_test} example
        with_zig aarch64-macos target-os=darwin architecture=arm address-model=64 abi=aapcs \
            binary-format=mach-o testing.execute=off
        ;;
    aarch64)
        need qemu-user:qemu-aarch64
        need_conda aarch64 gxx_impl_linux-aarch64=15
        only "${waiting[@]}" test//{store,time}_test
        QEMU_LD_PREFIX=$conda/aarch64/aarch64-conda-linux-gnu/sysroot in_tree old toolset=gcc-arm \
            architecture=arm address-model=64 abi=aapcs variant=release link=static \
            linkflags="-static-libstdc++ -static-libgcc" testing.launcher=qemu-aarch64 \
            "$(using gcc : arm : "\"$conda/aarch64/bin/aarch64-conda-linux-gnu-g++\"")"
        ;;
    windows)
        need wine:wine wine64
        need_conda mingw gxx_impl_win-64=15
        export WINEPREFIX=$home/wine WINEDEBUG=-all
        wine wineboot >/dev/null 2>&1
        in_tree old toolset=gcc-mingw target-os=windows address-model=64 abi=ms \
            binary-format=pe variant=release link=static runtime-link=static testing.launcher=wine \
            "$(using gcc : mingw : "\"$conda/mingw/bin/x86_64-w64-mingw32-g++\"")"
        ;;
    *) fail "no configuration is named $name; there are: ${all[*]}" ;;
    esac
}

all=(no-interruptions thread-v5-no-int128 clang22 clang22-sanitizers gcc14 qt no-exceptions-no-rtti
    boost1.91 asio-sanitizers asio-ts-executors boost-tree newest-boost-tree newest-boost-install
    clang22-libc++ x86-32 musl macos aarch64 windows)
names=()
targets=()
for argument; do
    if [[ $argument == *//* ]]; then targets+=("$argument"); else names+=("$argument"); fi
done
((${#names[@]} > 0)) || names=("${all[@]}")

need_to_test
status=0
for name in "${names[@]}"; do
    echo "== $name"
    set +e
    (set -e && configuration | grep -v '^ok ')
    status=$((status | $?))
    set -e
done
exit $status
