#!/usr/bin/env bash
# Tests under unusual compiler flags, a cap on memory, signals, odd clocks, and fork.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_test faketime:faketime libc6-dev-i386
./run test test//{shared_libraries,out_of_memory,surroundings,harsh_system,fast_math,strict_build}

# Where size_t has 32 bits, other conversions narrow.
g++ -m32 -std=c++23 -fsyntax-only -Iinclude ${BOOST_ROOT:+-isystem "$BOOST_ROOT/include"} -Werror \
    -Wall -Wextra -Wconversion -Wsign-conversion test/environment/strict_build.cpp
echo "ok  no warning for 32 bits"

mkdir -p .build
export FAKETIME_TIMESTAMP_FILE=$PWD/.build/faketime FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1
echo +0 >"$FAKETIME_TIMESTAMP_FILE"
./run test test//wall_clock "testing.launcher=faketime -m -f +0 env -u FAKETIME"
