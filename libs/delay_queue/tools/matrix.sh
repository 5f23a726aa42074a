#!/usr/bin/env bash
# Runs the tests on other compilers, Boost versions and platforms. Names pick some of them.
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

# Installs packages from conda-forge, once, into $home/FOLDER.
need_conda() {
    [[ ! -d $home/$1 ]] || return 0
    command -v micromamba >/dev/null || fail "$name needs micromamba, to install from conda-forge"
    micromamba create -y -q -p "$home/$1" --override-channels -c conda-forge "${@:2}" >&2
}

here() {
    set -- "${targets[@]}" "$@"
    [[ " $* " == *" test//"* ]] || set -- test example doc "$@"
    run_tests ".build/$name" b2 --build-dir=".build/$name" "$@"
}

newest_gcc() {
    need_conda gcc gxx_linux-64 libsanitizer libboost-devel=1.91
    BOOST_ROOT=$home/gcc here "$(using gcc : : "\"$home/gcc/bin/x86_64-conda-linux-gnu-g++\"")" "$@"
}

configuration() {
    case $name in
    gcc12-c++23) here test//{waiting,store,delivery,scheduler}_test cxxflags=-std=c++23 variant=release ;;
    no-interruptions) here define=BOOST_THREAD_DONT_PROVIDE_INTERRUPTIONS ;;
    thread-v5-no-int128) here define=BOOST_THREAD_VERSION=5 cxxflags=-U__SIZEOF_INT128__ ;;
    clang14)
        need clang-14:clang++-14
        here "$(using clang : 14 : clang++-14)" variant=release
        ;;
    newest-gcc-boost1.91) newest_gcc cxxflags=-std=c++23 ;;
    asio-tsan-boost1.91) newest_gcc test//asio_test thread-sanitizer=norecover ;;
    boost-tree) test_in_boost_tree ;;
    newest-clang-libc++)
        need_conda clang clangxx=22 libcxx-devel=22
        export LIBRARY_PATH=$home/clang/lib LD_LIBRARY_PATH=$home/clang/lib
        test_in_boost_tree toolset=clang stdlib=libc++ variant=release \
            "$(using clang : 22 : "\"$home/clang/bin/clang++\"")"
        ;;
    no-stop-token) # libc++ 19 has none, and the example scheduler needs it
        need clang-19:clang++-19 libc++-19-dev libc++abi-19-dev
        test_in_boost_tree toolset=clang stdlib=libc++ "$(using clang : 19 : clang++-19)" \
            libs/delay_queue/test//{waiting,capacity,lease,schedules}_test
        ;;
    aarch64)
        need g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-user:qemu-aarch64
        QEMU_LD_PREFIX=/usr/aarch64-linux-gnu test_in_boost_tree toolset=gcc-arm architecture=arm \
            address-model=64 abi=aapcs variant=release link=static testing.launcher=qemu-aarch64 \
            "$(using gcc : arm : aarch64-linux-gnu-g++)"
        ;;
    windows)
        need g++-mingw-w64-x86-64-posix:x86_64-w64-mingw32-g++-posix wine:wine wine64
        WINEPATH=$(for dll in libstdc++-6 libwinpthread-1; do
            dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=$dll.dll)"
        done | paste -sd';')
        export WINEPATH WINEPREFIX=$home/wine WINEDEBUG=-all
        wine wineboot >/dev/null 2>&1
        test_in_boost_tree toolset=gcc-mingw target-os=windows address-model=64 abi=ms \
            binary-format=pe variant=release link=static testing.launcher=wine \
            "$(using gcc : mingw : x86_64-w64-mingw32-g++-posix)"
        ;;
    *) fail "no configuration is named $name; there are: ${all[*]}" ;;
    esac
}

all=(gcc12-c++23 no-interruptions thread-v5-no-int128 clang14 newest-gcc-boost1.91
    asio-tsan-boost1.91 boost-tree newest-clang-libc++ no-stop-token aarch64 windows)
names=()
targets=()
for argument; do
    if [[ $argument == test//* ]]; then targets+=("$argument"); else names+=("$argument"); fi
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
