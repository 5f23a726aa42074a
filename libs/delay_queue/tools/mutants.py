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
    ("unparking a contender", "detail/wait/mutex.hpp", "word_.notify_one();", "{}", "schedules"),
    ("marking the lock as wanted again", "detail/wait/mutex.hpp", "word_.wait(wanted, boost::memory_order_relaxed);",
     "if (word_.wait(wanted, boost::memory_order_relaxed), tryLock()) return;", "schedules"),
    ("waking a producer", "detail/core.hpp", "|| isAwaited<FreePlace>() ||", "||", "capacity"),
    ("waking a producer on close", "detail/state.hpp", "isClosed() || hasRoom()", "hasRoom()", "closing"),
    ("waking for a new head", "detail/core.hpp", "store().head()) mayOversleep_[DueHead::list] = true;",
     "store().head()) {}", "waiting"),
    ("waking for a retried or rescheduled head", "detail/core.hpp", "        arrived(index);\n", "", "schedules"),
    ("waking a new leader", "detail/core.hpp", "mayOversleep_[Goal::list] = true;", "{}", "closing"),
    ("waking on a drained queue", "detail/core.hpp", " || state().isDrained())", ")", "lease"),
    ("waking on a halt", "detail/core.hpp", "        mayOversleep_[DueHead::list] = true;\n    }", "    }", "closing"),
    ("waking when getDelay() throws", "detail/core.hpp", "alarm, Alarm{atOnce})", "alarm, Alarm{never})", "waiting"),
    ("finishing a wake-up", "detail/core.hpp", "waiter->finishWake();", "{}", "capacity"),
    ("waking awaitFinished", "detail/core.hpp", "isAwaited<Finished>() ||", "", "closing"),
    ("waking awaitFinished on a halt", "detail/state.hpp", "return isHalted() && leases == 0;", "return false;",
     "closing"),
    ("waking awaitIdle", "detail/core.hpp", " || isAwaited<Idle>()", "", "closing"),
    ("awaitIdle's recheck", "detail/state.hpp", "isManual<ClockOf<E>>) return {never};",
     "options.recheck.count() > 0) return {never};", "closing"),
    ("counting a moment that passes", "detail/core.hpp", "++moments != 0", "moments + 1 != 0", "schedules"),
    ("handing a past moment on", "detail/core.hpp", " || mayOversleep_[Goal::list]", "", "schedules"),
    ("serving followers within a round", "detail/wait/sleep_policy.hpp", "if (inRound_) return head;",
     "if (inRound_ && nextRound_ == atOnce) return head;", "wake_up"),
    ("ending a round", "detail/state.hpp", "pace.endRound();", "{}", "wake_up"),
    ("a round on close", "detail/core.hpp", "state().pace.beginExtraRound();", "", "wake_up"),
    ("a round for an expiring timeout", "detail/state.hpp", "pace.beginExtraRound();", "{}", "wake_up"),
    ("the signal", "detail/wait/wait_list.hpp", "= leader.beginWake())", "= leader.leads_ ? nullptr : &leader)",
     "capacity"),
    ("the promotion of a follower", "detail/wait/wait_list.hpp", "leaders_.push_back(successor);",
     "leaders_.push_back(successor);\n        successor.asleep_ = false;", "closing"),
    ("handing the followers on", "detail/wait/wait_list.hpp",
     "successor.followers_.swap(waiter.followers_);", "", "waiting"),
    ("the leader's alarm", "detail/wait/wait_list.hpp", "leads_ ? (std::min)(ready, timeout) : timeout",
     "(std::min)((std::max)(ready, never), timeout)", "waiting"),
    ("a leader for each event loop", "detail/wait/wait_list.hpp",
     "leader.runner_ == runner", "leader.runner_ == runner || true", "schedules"),
    ("waking on a stop request", "detail/wait/stop.hpp", "{ sleeper.wake(); }", "{}", "waiting"),
    ("waking for the elements' manual clock", "detail/wait/await.hpp",
     "AdvanceListener<typename Transaction::Clock> const onElementsClock(sleeper);", "", "lease"),
    ("waking for a timeout's manual clock", "detail/wait/await.hpp",
     "AdvanceListener<typename P::clock> const onTimeoutsClock(sleeper);", "", "waiting"),
    ("notifying the condition variable", "detail/wait/bell.hpp", "condition_->notify_one();", "{}", "wake_up"),
    ("posting the semaphore", "detail/wait/bell.hpp", "sem_post(&semaphore_);", "{}", "wake_up"),
    ("remembering a wake-up before a thread's sleep", "detail/wait/bell.hpp", "hasRung_ = wasEverRung_",
     "wasEverRung_", "wake_up"),
    ("an interruption behind a ring", "detail/wait/sync.hpp", "reset()) interruptionPoint();", "reset()) {}", "wake_up"),
    ("outliving a ring", "detail/wait/bell.hpp", "if (wasEverRung_) awaitFinishRing();", "", "wake_up"),
    ("the condition variable for a boost::thread", "detail/wait/bell.hpp", "if (!isInterruptible) return;", "return;",
     "waiting"),
    ("counting the waiters", "detail/core.hpp", "++state().waiters;", "", "capacity"),
    ("waking an event loop", "detail/asio/group.hpp", "if (armedFor_) timer_.cancel();", "", "async_schedules"),
    ("remembering an event loop's wake-up", "detail/asio/group.hpp",
     "lock(mutex_);\n        due_ = atOnce;", "lock(mutex_);", "async_schedules"),
    ("sharing an event loop's wake-up", "detail/wait/sleep_policy.hpp", "next() <= shared ? shared :",
     "next() <= shared ? head.due :", "async_schedules"),
    ("the end of a shared wake-up's wait", "detail/wait/sleep_policy.hpp", "next() <= shared ? shared :",
     "next() <= shared ? next() + 2 * loopSlack :", "async_schedules"),
    ("calling a stand-in", "detail/asio/group.hpp", "due_ = now + grace /", "due_ = now + grace * 1000000000 /",
     "async_schedules"),
    ("handing on the operations behind one", "detail/asio/group.hpp", "idle_.push_front(successor);", "",
     "async_schedules"),
    ("calling the next operation", "detail/asio/operation.hpp", "detail::doBoth(proceed, [&]",
     "detail::doBoth([] {}, [&]", "async_schedules"),
    ("waking a cancelled operation", "detail/asio/group.hpp", "push_back(member);\n        ring();",
     "push_back(member);", "async_schedules"),
    ("calling the next after a destroyed operation", "detail/asio/operation.hpp", "group->proceedLater();", "{}",
     "asio"),
    ("waking operations when the queue ends", "detail/asio/group.hpp",
     "isAbandoned_ = true;\n        ring();", "isAbandoned_ = true;", "asio"),
    ("waking an event loop for a manual clock", "detail/asio/group.hpp", "AdvanceListener<Clock> onAdvance_{*this};",
     "", "asio"),
    ("queueing what was set aside", "keyed.hpp", "if (entry.aside) {", "if (entry.aside && entry.isCancelled) {",
     "keyed_schedules"),
    ("an offer that follows a cancel", "keyed.hpp", "if (entry.aside) {", "if (entry.aside && !entry.isCancelled) {",
     "keyed_schedules"),
    ("a retry's giving way to an offer", "keyed.hpp", "if (!entry().aside) return",
     "if (entry().aside.reset(), true) return", "keyed_schedules"),
    ("refusing a cancelled key's retry", "keyed.hpp", "if (entry().isCancelled) return false;", "", "keyed_schedules"),
    ("moving a pending key's deadline", "keyed.hpp", "locked.reschedule(entry->handle, deadline);", "{}",
     "keyed_schedules"),
    ("destroying a replaced value unlocked", "keyed.hpp", "replaced.swap(entry->value);",
     "entry->value = std::move(replaced);", "keyed_schedules"),
    ("a retry's earlier deadline", "keyed.hpp", "(std::min)(entry().asideDeadline, deadline)",
     "entry().asideDeadline", "keyed"),
    ("forgetting a cancel with its lease", "keyed.hpp", "entry.isCancelled = false;", "", "keyed"),
    ("dropping what was set aside", "keyed.hpp", "dropped.swap(entry->aside);", "", "keyed"),
    ("putting back what was not removed", "keyed.hpp",
     "if (lease && !lease.retry(lease.element_->deadline)) lease.reset();", "lease.reset();", "keyed"),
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
            print(f"the mutant '{title}' does not build:\n{result.stdout}", flush=True)
            survivors += 1
            continue
        reason = re.search(r'error: in "(.*?)"|hang in (\S+)', result.stdout)
        verdict = f"caught by {name}_test: {reason[reason.lastindex] if reason else 'a hang'}"
        print(f"{title:48}{verdict if result.returncode else 'SURVIVED'}", flush=True)
        survivors += result.returncode == 0
    print(f"{len(selected) - survivors} caught, {survivors} survived")
    sys.exit(survivors > 0 or not selected)


main()
