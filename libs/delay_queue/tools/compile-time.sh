#!/usr/bin/env bash
# Times the compiler on the README's program, and on the same with boost::sync_timed_queue.
#
# Arguments replace the compiler line's -O2. ROUNDS is 5 and CXX is g++ unless they are set.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_build
(($# > 0)) || set -- -O2
mkdir -p .build/compile-time
readme_block cpp 'int main' >.build/compile-time/DelayQueue.cpp
cp test/consumer/sync_timed_queue.cpp .build/compile-time

# They take turns, and the least CPU time of each counts, since a busy machine only adds to it.
TIMEFORMAT='%U %S'
for ((round = 0; round < ${ROUNDS:-5}; ++round)); do
    for name in DelayQueue sync_timed_queue; do
        printf '%s ' $name
        { time CCACHE_DISABLE=1 "${CXX:-g++}" -std=c++20 "$@" -Iinclude -c .build/compile-time/$name.cpp \
            -o .build/compile-time/$name.o 2>&3; } 3>&2 2>&1
    done
done | awk '!($1 in least) || $2 + $3 < least[$1] { least[$1] = $2 + $3 }
    END { ours = least["DelayQueue"]; theirs = least["sync_timed_queue"]
          if (!theirs) exit 1
          printf "DelayQueue %.2f s, sync_timed_queue %.2f s: %.2f times\n", ours, theirs, ours / theirs }'
