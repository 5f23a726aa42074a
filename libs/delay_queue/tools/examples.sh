#!/usr/bin/env bash
# Builds and runs every example, the one that needs Redis too.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_build libhiredis-dev:libhiredis redis-server:redis-server
build example example/lock_renewal//install
find .build/b2/example -path '*/release/*' -name '*.output' -exec sed '/^EXIT STATUS/d' {} +
example/lock_renewal/run.sh .build/bin/lock_renewal

for signal in KILL STOP; do
    status=0
    report=$(timeout 60 example/lock_renewal/run.sh .build/bin/lock_renewal $signal 2>&1) || status=$?
    [[ $status == 1 && $report == *"the lock is lost: stopping with "[1-9]* ]] ||
        fail "with SIG$signal for Redis, lock_renewal ended with $status: $report"
    echo "with SIG$signal for Redis, $(grep lost <<<"$report")"
done

refusal=$(.build/bin/lock_renewal .build/absent.sock 2>&1) && fail "lock_renewal needed no server"
[[ $refusal == *"no Redis server at"* ]] || fail "unclear error: $refusal"
