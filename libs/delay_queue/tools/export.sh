#!/usr/bin/env bash
# Writes the library as a Boost module, into DIR/libs/delay_queue: ./run export DIR
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

(($# == 1)) || fail "give the folder of a Boost tree: ./run export DIR"
module=$(cd "${CALLER_FOLDER:-.}" && realpath -m "$1")/libs/delay_queue
[[ ! -e $module ]] || fail "$module exists already; remove it first"

mkdir -p "$module/extra"
cp libs/delay_queue/package/delay_queue_gdb.py "$module/extra"
cp -Rp include test doc example LICENSE_1_0.txt libs/delay_queue/{build.jam,meta,package/module/*} "$module"
asciidoctor -o "$module/doc/html/delay_queue.html" doc/delay_queue.adoc ||
    echo "The manual that index.html leads to was not built: that needs asciidoctor" >&2
rm -r "$module/test/consumer"
echo "Wrote $module"
