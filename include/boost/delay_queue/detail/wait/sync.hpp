// Locking, sleeping and interruption, on Boost.Thread. It knows nothing of elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_SYNC_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_SYNC_HPP

#include <boost/chrono/system_clocks.hpp>
#include <boost/delay_queue/detail/wait/mutex.hpp>
#include <boost/delay_queue/detail/wait/pause.hpp>
#include <boost/delay_queue/detail/wait/sleep_policy.hpp>
#include <boost/delay_queue/detail/wait/wait_list.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/thread/condition_variable.hpp>
#include <boost/thread/interruption.hpp>
#include <boost/thread/mutex.hpp>

#include <atomic>
#include <chrono>
#include <mutex>

namespace boost::delay_queue::detail {

// What a queue needs from the platform.
struct ThreadSync {
    using Mutex = detail::Mutex;

    static Instant now() noexcept { return Instant::clock::now(); }

    static void interruptionPoint() {
#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
        boost::this_thread::interruption_point();
#endif
    }

    // Where one thread sleeps. Having its own condition variable, it can be woken alone.
    class Sleeper final : public Waiter {
    public:
        BOOST_NOINLINE Sleeper() = default;
        BOOST_NOINLINE ~Sleeper() override { std::lock_guard const afterFinishWake(mutex_); }

        void wake() noexcept override { beginWake()->finishWake(); }

        // The mutex stays locked until finishWake(), which keeps this sleeper alive.
        Waiter* beginWake() noexcept override {
            mutex_.lock();
            woken_ = true;
            return this;
        }

        void finishWake() noexcept override {
            condition_.notify_one();
            mutex_.unlock();
        }

        // Returns at `until`, after wake(), or spuriously. It aims to have the CPU at
        // `runningFrom`, and keeps it from then on.
        BOOST_NOINLINE void sleep(Instant until, Instant runningFrom) {
            thread_local Lead lead;
            bool const aims = runningFrom != never && runningFrom <= until;
            Instant const end = aims ? delay_queue::deadlineAfter(runningFrom, -lead.get()) : until;
            block(end, lead);
            while (aims && !woken_ && now() >= end && now() < until) {
                interruptionPoint();
                detail::pauseBriefly();
            }
            woken_ = false;
            interruptionPoint();
        }

    private:
        using BoostClock = boost::chrono::steady_clock;

        static BoostClock::time_point onBoostClock(Instant time) {
#ifdef __linux__ // both read one system clock, and not asking BoostClock saves linking Boost.Chrono
            return delay_queue::deadlineAfter(BoostClock::time_point(), time.time_since_epoch());
#else
            return delay_queue::deadlineAfter(BoostClock::now(), detail::timeUntil(time, now()));
#endif
        }

        void block(Instant until, Lead& lead) {
            boost::unique_lock<boost::mutex> lock(mutex_);
            if (woken_) return;
            if (until == never) return condition_.wait(lock);
            Instant const start = now();
            if (start >= until) return;
            Instant const end = detail::endOfOneSleep(until, start);
            if (condition_.wait_until(lock, onBoostClock(end)) == boost::cv_status::timeout)
                lead.learn(now() - end);
        }

        std::atomic<bool> woken_{false};
        boost::mutex mutex_;
        boost::condition_variable condition_;
    };
};

// The tests run the queue on another platform by specialising this for an allocator of theirs.
template <class Allocator>
struct SyncFor {
    using type = ThreadSync;
};

} // namespace boost::delay_queue::detail

#endif
