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

cpu_time() {
    local TIMEFORMAT='%U %S'
    { time CCACHE_DISABLE=1 "${CXX:-g++}" -std=c++23 "${@:2}" -Iinclude -c ".build/compile-time/$1.cpp" \
        -o ".build/compile-time/$1.o" 2>&3; } 3>&2 2>&1
}

# A machine's speed drifts, so each round compiles both, and the round with the median ratio counts.
for ((round = 0; round < ${ROUNDS:-5}; ++round)); do
    ours=$(cpu_time DelayQueue "$@")
    theirs=$(cpu_time sync_timed_queue "$@")
    echo "$ours $theirs"
done | awk '{ print ($1 + $2) / ($3 + $4), $1 + $2, $3 + $4 }' | sort -n | awk '
    { ratio[NR] = $1; ours[NR] = $2; theirs[NR] = $3 }
    END { if (!NR) exit 1
          m = int(NR / 2) + 1
          printf "DelayQueue %.2f s, sync_timed_queue %.2f s of CPU: %.2f times (from %.2f to %.2f)\n",
              ours[m], theirs[m], ratio[m], ratio[1], ratio[NR] }'
