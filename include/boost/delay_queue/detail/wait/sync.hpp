// Locking, sleeping and interruption, on Boost.Thread. It knows nothing of elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_SYNC_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_SYNC_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait/bell.hpp>
#include <boost/delay_queue/detail/wait/mutex.hpp>
#include <boost/delay_queue/detail/wait/pause.hpp>
#include <boost/delay_queue/detail/wait/sleep_policy.hpp>
#include <boost/delay_queue/detail/wait/wait_list.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/thread/interruption.hpp>

#include <chrono>

namespace boost::delay_queue::detail {

// What a queue needs from the platform.
struct ThreadSync {
    using Mutex = detail::Mutex;

    static Instant now() noexcept { return Instant::clock::now(); }

    static std::chrono::nanoseconds lead() noexcept { return threadsLead().get(); }

#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
    static bool isInterruptible() noexcept { return boost::this_thread::interruption_enabled(); }
    static void interruptionPoint() { boost::this_thread::interruption_point(); }
#else
    static bool isInterruptible() noexcept { return false; }
    static void interruptionPoint() {}
#endif

    // Where one thread sleeps. Having its own bell, it can be woken alone.
    class Sleeper final : public Waiter {
    public:
        BOOST_NOINLINE Sleeper() = default;
        BOOST_NOINLINE ~Sleeper() override = default;

        void wake() noexcept override { beginWake()->finishWake(); }
        Waiter* beginWake() noexcept override { return bell_.beginRing(), this; }
        void finishWake() noexcept override { bell_.finishRing(); }

        // Returns at about `until`, after wake(), or spuriously. It aims to have the CPU at
        // `runningFrom`, and keeps it from then on. `time` is a recent reading of the clock.
        BOOST_NOINLINE void sleep(Instant until, Instant runningFrom, Instant time) {
            SleepPlan const plan = detail::planSleep(until, runningFrom, time, lead());
            if (plan.end > time) {
                bell_.waitUntil(plan.end);
                time = now();
                if (time >= plan.end && !bell_.hasRung()) threadsLead().learn(time - plan.end);
            }
            for (; time >= plan.end && time < plan.spinUntil && !bell_.hasRung(); time = now()) {
                interruptionPoint();
                detail::pauseBriefly();
            }
            if (bell_.reset()) interruptionPoint(); // a ring must not hide one
        }

    private:
        Bell bell_{isInterruptible()};
    };

private:
    static Lead& threadsLead() noexcept {
        thread_local Lead lead;
        return lead;
    }
};

// The tests run the queue on another platform by specialising this for an allocator of theirs.
template <class Allocator>
struct SyncFor {
    using type = ThreadSync;
};

} // namespace boost::delay_queue::detail

#endif
