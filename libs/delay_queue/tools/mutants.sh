#!/usr/bin/env bash
# Removes each wake-up in turn and shows the test that fails. A pattern picks some of them.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_test python3:python3
exec python3 -B libs/delay_queue/tools/mutants.py "$@"
