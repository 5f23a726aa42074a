#!/usr/bin/env bash
# Builds and runs the tests. Arguments go to b2, as in: ./run test toolset=clang
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_test
mkdir -p .build
log=.build/test.log

# b2 skips a test that has passed before.
find .build -type f \( -name '*.test' -o -name '*.run' \) -delete
[[ " $* " == *" test//"* || " $* " == *" example"* ]] || set -- test "$@"
status=0
b2 -j"$jobs" -l"${DELAY_QUEUE_TIME_LIMIT:-300}" "$@" >"$log" 2>&1 &
build=$!
tail -n +1 -f --pid=$build "$log" | sed -nu 's|^\*\*passed\*\* .*/\(.*\)\.test$|ok  \1|p'
wait $build || status=$?

# A Boost.Test program counts as its test cases, and any other test as one.
passed=0
while read -r marker; do
    cases=$(sed -n 's/^ *\([0-9]*\) test cases\? out of .* passed$/\1/p' "${marker%.test}.output" \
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
