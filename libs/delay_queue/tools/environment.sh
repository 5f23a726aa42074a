#!/usr/bin/env bash
# Tests under a cap on memory, a wall clock that steps, and hidden symbol visibility.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_test faketime:faketime
./run test test//shared_libraries test//out_of_memory

mkdir -p .build
export FAKETIME_TIMESTAMP_FILE=$PWD/.build/faketime FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1
echo +0 >"$FAKETIME_TIMESTAMP_FILE"
./run test test//wall_clock "testing.launcher=faketime -m -f +0 env -u FAKETIME"
