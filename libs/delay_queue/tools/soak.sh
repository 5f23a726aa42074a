#!/usr/bin/env bash
# Soaks threads, keys and event loops for a minute each, or for the given number of seconds.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

seconds=${1:-60}
DELAY_QUEUE_SOAK_SECONDS=$seconds DELAY_QUEUE_TIME_LIMIT=$((seconds + 300)) \
    ./run test test//{soak,keyed,asio}_test variant=release
