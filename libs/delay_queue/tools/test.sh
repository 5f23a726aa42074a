#!/usr/bin/env bash
# Builds and runs the tests. Arguments go to b2, as in: ./run test toolset=clang
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/run_tests.sh

need_to_test
[[ " $* " == *" test"[/\ ]* || " $* " == *" example"* ]] || set -- test "$@"
run_tests .build/b2 b2 "$@"
