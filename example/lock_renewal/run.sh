#!/usr/bin/env bash
# Runs PROGRAM against a Redis server of its own, on a private Unix socket: run.sh PROGRAM [SIGNAL]
#
# Once the lock is acquired, the server gets SIGNAL: KILL to go away, or STOP to stop answering.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

set -euo pipefail

program=${1:?give the path of the lock_renewal program}
if ! command -v redis-server >/dev/null; then
    echo "lock_renewal: install redis-server to run this example" >&2
    exit 1
fi

folder=$(mktemp -d)
socket=$folder/redis.sock
redis-server --port 0 --unixsocket "$socket" --dir "$folder" --save '' >"$folder/log" &
server=$!
disown
trap 'kill -KILL $server 2>/dev/null || true; rm -r "$folder"' EXIT

until [[ -S $socket ]]; do
    kill -0 $server 2>/dev/null || { cat "$folder/log" >&2; exit 1; }
    sleep 0.05
done
"$program" "$socket" | while read -r line; do
    echo "$line"
    if [[ -n ${2:-} && $line == *acquired ]]; then kill -s "$2" $server; fi
done
