#!/usr/bin/env bash
# Runs 64 threads on one queue for a minute, or for the given number of seconds.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

seconds=${1:-60}
DELAY_QUEUE_SOAK_SECONDS=$seconds DELAY_QUEUE_TIME_LIMIT=$((seconds + 300)) \
    ./run test test//soak_test variant=release
