#!/usr/bin/env bash
# Builds and runs the example pipeline.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_build
echo "Building example/pipeline.cpp"
build example//install-pipeline
.build/bin/pipeline
