// The one loop in which every thread waits.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_AWAIT_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_AWAIT_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/scope_exit.hpp>
#include <boost/delay_queue/detail/wait/alarm.hpp>
#include <boost/delay_queue/detail/wait/goal.hpp>
#include <boost/delay_queue/detail/wait/stop.hpp>
#include <boost/delay_queue/manual_clock.hpp>
#include <boost/delay_queue/time.hpp>

namespace boost::delay_queue::detail {

// A bad timeout and a pending interruption are reported even if there is no need to wait.
template <class Transaction, class Core, Timeout T>
BOOST_FORCEINLINE Transaction beginBlockingCall(Core& core, T timeout) {
    if constexpr (Duration<T>)
        detail::rejectNaN(timeout);
    else
        detail::rejectNaN(timeout.time_since_epoch());
    Transaction::Sync::interruptionPoint();
    return Transaction(core);
}

template <class Transaction, class Goal, TimePoint P>
BOOST_NOINLINE bool sleepFor(Transaction& transaction, Goal goal, P deadline,
                             std::stop_token const& stop) {
    using Sync = Transaction::Sync;

    // These wakers take no lock but the sleeper's, so they can come and go under the queue's.
    typename Sync::Sleeper sleeper;
    StopListener const onStop(stop, sleeper);
    AdvanceListener<typename Transaction::Clock> const onElementsClock(sleeper);
    AdvanceListener<typename P::clock> const onTimeoutsClock(sleeper);

    transaction.join(goal, sleeper);
    ScopeExit const leave([&] { transaction.leave(goal, sleeper); });

    while (!stop.stop_requested()) {
        // The timeout is judged by readings from before the goal is, so that a due head beats it.
        Instant const now = Sync::now();
        Alarm const expiry = detail::alarmAt<Sync>(deadline, transaction->options.recheck);
        bool const expired = expiry.due <= now;
        Alarm const ready = transaction->alarmForWaiter(goal, now, expired);
        if (ready.isNow()) return true;
        if (expired) return false;

        Instant const until = sleeper.sleepUntil(ready.wake, expiry.wake, now);
        Instant const runningFrom =
            sleeper.leads() ? transaction->runningFrom(ready.due, now, Sync::lead()) : never;
        transaction.unlocked([&] { sleeper.sleep(until, runningFrom, now); });
    }
    return false;
}

// Waits until `goal` is reached. Returns false on a timeout or a stop request.
template <class Transaction, class Goal, Timeout T>
BOOST_FORCEINLINE bool await(Transaction& transaction, Goal goal, T timeout,
                             std::stop_token const& stop) {
    if (stop.stop_requested()) return false;
    if (transaction->alarm(goal).isNow()) [[likely]]
        return true;
    if constexpr (Duration<T>) {
        if (timeout <= T::zero()) return false;
        Instant const deadline = delay_queue::deadlineAfter(Transaction::Sync::now(), timeout);
        return detail::sleepFor(transaction, goal, deadline, stop);
    } else {
        auto const deadline = delay_queue::toDeadline<typename T::clock>(timeout);
        return detail::sleepFor(transaction, goal, deadline, stop);
    }
}

} // namespace boost::delay_queue::detail

#endif
