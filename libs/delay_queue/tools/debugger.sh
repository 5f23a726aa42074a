#!/usr/bin/env bash
# Tests the installed gdb printers on a process and its core file, optimised and not.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

source libs/delay_queue/tools/common.sh

need_to_build gdb:gdb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake -S . -B "$work/build" >/dev/null
cmake --install "$work/build" --prefix "$work" >/dev/null

# In pairs: a member of the scene, and a pattern for what is printed. The first serial is 0.
# A string is printed raw where gdb has no printers for the standard library.
expected=(
    mail 'DelayQueue 0 \(closed, 2 queued, 2 leased, capacity 9\) = \{\[#4\] = \{value = [^#]*"sooner"[^#]*#2\] = \{value = [^#]*"later"[^#]*#0 leased\] = \{value = [^#]*"sending"[^#]*#1 leased, cancelled\] = \{value = [^#]*"withdrawn"[^#]*'
    unused 'DelayQueue 1 \(open, 0 queued, 0 leased\)'
    lease 'Lease #0 of queue 0 = \{element = \{value = [^#]*"sending".*'
    noLease 'empty Lease'
    handle 'Handle #4 of queue 0'
    noHandle 'empty Handle'
    jobs 'DelayQueue 2 \(halted, 2 queued, 0 leased, locked by a call\) = \{\[#[0-9]+\] = \{number = 7\}, \[#[0-9]+\] = \{number = 5\}\}'
    many 'DelayQueue 3 \(open, 12000 queued, 0 leased\) = \{(\[#[0-9]+\] = \{number = [0-9]+\}(, )?){200}\.\.\.\}'
    keyed 'KeyedDelayQueue 4 \(open, 1 queued, 0 leased, capacity 4\) = .*key = 4242,.*'
)
prints=(-ex 'print/d scene->lease.held_.handle.serial_')
for ((i = 0; i < ${#expected[@]}; i += 2)); do prints+=(-ex "print scene->${expected[i]}"); done

# check TITLE GDB_ARGUMENT...
check() {
    local output first serial values
    output=$(gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set print static-members off' \
        -x "$work/share/boost_delay_queue/delay_queue_gdb.py" "$work/debugged" "${@:2}" "${prints[@]}" 2>&1) ||
        fail "$1: $output"
    first=$(sed -n 's/^[$]1 = //p' <<<"$output")
    for serial in 0 1 2 3 4; do output=${output//#$((first + serial))/#$serial}; done
    mapfile -t values < <(sed -n 's/^[$][0-9]* = //p' <<<"$output")
    for ((i = 0; i < ${#expected[@]}; i += 2)); do
        [[ ${values[i / 2 + 1]:-} =~ ^${expected[i + 1]}$ ]] || fail "$1, ${expected[i]}: $output"
    done
    echo "ok  $1"
}

for level in -O0 -O2; do
    "${CXX:-g++}" -std=c++23 -g $level -I"$work/include" test/environment/debugged.cpp -o "$work/debugged" \
        -lboost_thread -pthread
    check "a process, $level" -ex run -ex "generate-core-file $work/core"
    check "a core file, $level" "$work/core"
done
