#!/usr/bin/env bash
# Builds the manual as one HTML page.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need asciidoctor:asciidoctor ruby-rouge
asciidoctor --failure-level=INFO --verbose -o .build/manual.html doc/delay_queue.adoc
echo "Wrote .build/manual.html"
