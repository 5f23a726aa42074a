#!/usr/bin/env bash
# Measures the queue beside its peers. --help lists the options.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_build libbenchmark-dev:libbenchmark python3:python3
if command -v javac >/dev/null || [[ -n ${JAVA_HOME:-} ]]; then need libnetty-java; fi
echo "Building the benchmark" >&2
build libs/delay_queue/benchmark
exec python3 -B libs/delay_queue/benchmark/driver.py "$@"
