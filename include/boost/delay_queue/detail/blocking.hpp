// The calls that block a thread, and the one loop in which they all wait.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_BLOCKING_HPP
#define BOOST_DELAY_QUEUE_DETAIL_BLOCKING_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/delay_queue/detail/lease.hpp>
#include <boost/delay_queue/detail/stop.hpp>
#include <boost/delay_queue/manual_clock.hpp>

#include <concepts>
#include <optional>
#include <utility>

namespace boost::delay_queue::detail {

template <class Core>
class Blocking {
    using E = typename Core::Element;
    using Sync = typename Core::Sync;
    using Transaction = typename Core::Transaction;

public:
    template <class Source, Timeout T>
    static Handle offer(Core& core, Source&& source, T timeout, StopToken const& stop) {
        detail::requireOrderable(source);
        Transaction transaction = enter(core, timeout);
        auto const alarm = [&] { return transaction.producerAlarm(); };
        if (!await(transaction, transaction.producers(), alarm, timeout, stop)) return {};
        return transaction.offer(std::forward<Source>(source));
    }

    template <Timeout T>
    static std::optional<E> take(Core& core, T timeout, StopToken const& stop) {
        Transaction transaction = enter(core, timeout);
        return transaction.extract(awaitHead(transaction, timeout, stop));
    }

    static Lease<Core> takeLease(Core& core, StopToken const& stop) {
        Transaction transaction = enter(core, never);
        Index const head = awaitHead(transaction, never, stop);
        return head == noSlot ? Lease<Core>() : Lease<Core>(core, transaction, head);
    }

private:
    // A bad timeout and a pending interruption are reported even if there is no need to wait.
    template <Timeout T>
    static Transaction enter(Core& core, T timeout) {
        if constexpr (Duration<T>)
            rejectNaN(timeout);
        else
            rejectNaN(timeout.time_since_epoch());
        Sync::interruptionPoint();
        return Transaction(core);
    }

    template <Timeout T>
    static Index awaitHead(Transaction& transaction, T timeout, StopToken const& stop) {
        auto const alarm = [&] { return transaction.consumerAlarm(); };
        bool const ready = await(transaction, transaction.consumers(), alarm, timeout, stop);
        return ready ? transaction.store().head() : noSlot;
    }

    // Waits in `list` until `alarm()` says atOnce. Returns false on a timeout or a stop request.
    template <class GetAlarm, Timeout T>
    static bool await(Transaction& transaction, WaitList& list, GetAlarm alarm, T timeout,
                      StopToken const& stop) {
        if (stop.stop_requested()) return false;
        if (alarm().due == atOnce) [[likely]]
            return true;
        if constexpr (Duration<T>)
            return timeout > T::zero() &&
                   sleep(transaction, list, alarm, deadlineAfter(Sync::now(), timeout), stop);
        else
            return sleep(transaction, list, alarm, toDeadline<typename T::clock>(timeout), stop);
    }

    template <class GetAlarm, TimePoint P>
    BOOST_NOINLINE static bool sleep(Transaction& transaction, WaitList& list, GetAlarm alarm,
                                     P deadline, StopToken const& stop) {
        // These two wakers take no lock but the sleeper's, so they can come and go under ours.
        typename Sync::Sleeper sleeper;
        auto const wake = [&sleeper] { sleeper.wake(); };
        StopCallback<decltype(wake)> const onStop(stop, wake);
        std::optional<ManualClockListener> onAdvance;
        if constexpr (TimedOn<E, ManualClock> || std::same_as<typename P::clock, ManualClock>)
            onAdvance.emplace(sleeper);

        list.join(sleeper);
        ScopeExit const leave([&] { transaction.leave(list, sleeper); });

        Options const& options = transaction.options();
        while (!stop.stop_requested()) {
            // The timeout is judged by readings from before alarm(), so that a due head beats it.
            Instant const now = Sync::now();
            Alarm const expiry = alarmAt<Sync>(deadline, options.recheck);
            Alarm const ready = alarm();
            if (ready.due == atOnce) return true;
            if (expiry.due <= now) return false;

            Instant const until = sleeper.sleepUntil(ready.look, expiry.look, now);
            bool const spins = sleeper.leads() && ready.due != never;
            Instant const spinFrom = spins ? deadlineAfter(ready.due, -options.spin) : never;
            transaction.unlocked([&] { sleeper.sleep(until, spinFrom); });
        }
        return false;
    }
};

} // namespace boost::delay_queue::detail

#endif
