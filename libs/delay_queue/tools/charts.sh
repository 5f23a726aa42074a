#!/usr/bin/env bash
# Redraws the manual's tables and charts, from a new JSON file if one is given.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need python3:python3
exec python3 -B libs/delay_queue/benchmark/publish.py "$@"
