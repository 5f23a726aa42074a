#!/usr/bin/env bash
# Reports the line and branch coverage of the headers.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/run_tests.sh

need_to_test python3:python3
rm -rf .build/coverage
# Some tests are optimised, which would charge inlined branches to lines that have none.
run_tests .build/coverage b2 --build-dir=.build/coverage test//suite \
    cxxflags="--coverage -fprofile-update=atomic -O0" linkflags=--coverage define=NDEBUG | tail -1
find .build/coverage -name '*.gcda' -exec gcov --branch-probabilities --json-format --stdout {} + |
    python3 -B libs/delay_queue/tools/coverage.py
