# Runs b2 on tests, shows what failed, and closes with the line: N passed, N failed
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

# shellcheck shell=bash
source libs/delay_queue/tools/common.sh

# run_tests FOLDER B2 ARGUMENT..., where FOLDER is the one that b2 builds in.
run_tests() {
    local log=$1/test.log status=0 passed failed marker cases
    mkdir -p "$1"
    # b2 skips a test that has passed before.
    find "$1" -type f \( -name '*.test' -o -name '*.run' \) -delete
    "$2" -j"$jobs" -l"${DELAY_QUEUE_TIME_LIMIT:-300}" "${@:3}" 2>&1 | tee "$log" |
        sed -nu 's|^\*\*passed\*\* .*/\(.*\)\.test$|ok  \1|p' || status=$?

    # A Boost.Test program counts as its test cases, and any other test as one.
    passed=0
    while read -r marker; do
        cases=$(sed -n 's/^ *\([0-9]*\) test cases\? out of .* passed\r\?$/\1/p' "${marker%.test}.output" \
            2>/dev/null || true)
        passed=$((passed + ${cases:-1}))
        grep -sE '^[0-9]+ (schedules|elements)' "${marker%.test}.output" || true
    done < <(sed -n 's/^\*\*passed\*\* //p' "$log")

    failed=$(grep -c '^\.\.\.failed [^u]' "$log" || true)
    if ((status != 0)); then
        # Each action's output follows its name. Show only that of the actions that failed.
        awk '/^[a-z-]+\.[a-z.+-]+ [^ ]/ { shown = "" } { shown = shown $0 "\n" }
             /^\.\.\.failed [^u]/ { printf "%s", shown; any = 1 }
             END { if (!any) printf "%s", shown }' "$log"
        ((failed > 0)) || failed=1
    fi
    echo "$passed passed, $failed failed"
    ((failed == 0 && passed > 0))
}
