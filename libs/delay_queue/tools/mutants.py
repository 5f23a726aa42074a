# Removes each wake-up and hand-off in turn, in a copy of the sources, and expects a test to fail.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

COPY = Path(".build/mutant")

# What is removed, the header, the code, what replaces it, and the test that must notice.
MUTANTS = [
    ("waking a consumer", "detail/core.hpp", "concernsConsumers ? wakeConsumer()",
     "concernsConsumers && consumers().empty() ? wakeConsumer()", "schedules"),
    ("waking a producer", "detail/core.hpp", "return producerAlarm().look;", "return (void)this, never;", "schedules"),
    ("waking a producer on close", "detail/core.hpp",
     "isClosed() || hasRoom() ?", "hasRoom() ?", "schedules"),
    ("waking for an offered or retried head", "detail/core.hpp",
     "noteArrival(index);\n        return handle;", "return handle;", "schedules"),
    ("waking for a rescheduled head", "detail/core.hpp",
     "store().link(index);\n                noteArrival(index);", "store().link(index);", "schedules"),
    ("waking a new leader", "detail/core.hpp",
     "&list == &consumers()) leaderMayOversleep_ = true;", "&list == &consumers()) {}", "schedules"),
    ("waking on a drained queue", "detail/core.hpp", "_ || isDrained())", "_)", "schedules"),
    ("waking when getDelay() throws", "detail/core.hpp", "return atOnce; //", "return never; //", "waiting"),
    ("the signal", "detail/wait/wait_list.hpp", "= leader.beginWake())", "= leader.leads_ ? nullptr : &leader)",
     "schedules"),
    ("finishing a consumer's wake-up", "detail/core.hpp", "consumer->finishWake();", "{}", "waiting"),
    ("finishing a producer's wake-up", "detail/core.hpp", "producer->finishWake();", "{}", "capacity"),
    ("the promotion of a follower", "detail/wait/wait_list.hpp",
     "successor.leads_ = true;\n        leaders_.push_back(successor);",
     "successor.leads_ = true;\n        leaders_.push_back(successor);\n"
     "        successor.asleep_ = false;", "schedules"),
    ("handing the followers on", "detail/wait/wait_list.hpp",
     "successor.followers_.swap(waiter.followers_);", "", "waiting"),
    ("the leader's alarm", "detail/wait/wait_list.hpp", "leads_ ? (std::min)(ready, timeout) : timeout",
     "(std::min)((std::max)(ready, never), timeout)", "schedules"),
    ("a leader for each event loop", "detail/wait/wait_list.hpp",
     "leader.team_ == team", "leader.team_ == team || true", "schedules"),
    ("waking on a stop request", "detail/wait/await.hpp",
     "[&sleeper] { sleeper.wake(); }", "[] {}", "schedules"),
    ("waking a thread from ManualClock", "detail/wait/await.hpp",
     "onAdvance.emplace(sleeper);", "{}", "waiting"),
    ("notifying the condition variable", "detail/wait/sync.hpp", "condition_.notify_one();", "", "waiting"),
    ("remembering a wake-up before a thread's sleep", "detail/wait/sync.hpp", "woken_ = true;", "", "wake_up"),
    ("cancelling the Asio timer", "detail/asio/waiter.hpp", "timer_->cancel() == 0", "true", "asio"),
    ("remembering a wake-up before an Asio wait", "detail/asio/waiter.hpp", "woken_ = true;", "{}", "asio"),
    ("waking an operation from ManualClock", "detail/asio/waiter.hpp",
     "onAdvance_.emplace(*this);", "{}", "asio"),
    ("waking an abandoned operation", "detail/asio/waiter.hpp", "nullptr) wake();", "nullptr) {}", "asio"),
]


def run_test(name):
    command = ["./run", "test", f"test//{name}_test"]
    environment = {**os.environ, "DELAY_QUEUE_PATIENCE_SECONDS": "5", "DELAY_QUEUE_TIME_LIMIT": "60"}
    return subprocess.run(command, cwd=COPY, env=environment, capture_output=True, text=True, check=False)


def main():
    selected = [mutant for mutant in MUTANTS if re.search("".join(sys.argv[1:2]), mutant[0])]
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(".", COPY, ignore=shutil.ignore_patterns(".*"))
    for name in {mutant[-1] for mutant in selected}:
        if run_test(name).returncode != 0:
            sys.exit(f"{name}_test fails without any mutation")

    survivors = 0
    for title, header, code, replacement, name in selected:
        path = COPY / "include/boost/delay_queue" / header
        original = path.read_text()
        if original.count(code) != 1:
            sys.exit(f"{header} no longer has exactly one of: {code}")
        path.write_text(original.replace(code, replacement))
        result = run_test(name)
        path.write_text(original)
        if result.returncode != 0 and "failed testing.capture-output" not in result.stdout:
            sys.exit(f"the mutant '{title}' does not build:\n{result.stdout}")
        reason = re.search(r'error: in "(.*?)"|hang in (\S+)', result.stdout)
        verdict = f"caught by {name}_test: {reason[reason.lastindex] if reason else 'a hang'}"
        print(f"{title:48}{verdict if result.returncode else 'SURVIVED'}", flush=True)
        survivors += result.returncode == 0
    print(f"{len(selected) - survivors} caught, {survivors} survived")
    sys.exit(survivors > 0 or not selected)


main()
