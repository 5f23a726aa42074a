// Locking, sleeping and interruption, on Boost.Thread. It knows nothing of elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_SYNC_HPP
#define BOOST_DELAY_QUEUE_DETAIL_SYNC_HPP

#include <boost/chrono/system_clocks.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/mutex.hpp>
#include <boost/delay_queue/detail/wait_list.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/thread/condition_variable.hpp>
#include <boost/thread/mutex.hpp>
#include <boost/thread/thread_only.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace boost::delay_queue::detail {

// What the core needs from the platform. The schedule explorer in the tests supplies another.
struct ThreadSync {
    using Mutex = detail::Mutex;

    static Instant now() noexcept { return Instant::clock::now(); }

    static void interruptionPoint() {
#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
        // Only a boost::thread can be interrupted, and asking each time costs as much as the lock.
        thread_local bool const interruptible = boost::detail::get_current_thread_data() != nullptr;
        if (interruptible) boost::this_thread::interruption_point();
#endif
    }

    // Where one thread sleeps. Having its own condition variable, it can be woken alone.
    class Sleeper final : public Waiter {
    public:
        ~Sleeper() { std::lock_guard const afterFinishWake(mutex_); }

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

        // Returns at `until`, after wake(), or spuriously. From `spinFrom` on it keeps the CPU.
        void sleep(Instant until, Instant spinFrom) {
            Instant from = (std::min)(until, spinFrom);
            Nanoseconds const lead = wakeUpTime_.load(std::memory_order_relaxed);
            bool const setOffEarly = from != never && timeUntil(from, now()) > 2 * lead;
            if (setOffEarly) from -= lead;
            block(from);
            if (setOffEarly && !woken_) learn(lead, now() < from + lead);
            while (!woken_ && now() >= from && now() < until) interruptionPoint();
            woken_ = false;
            interruptionPoint();
        }

    private:
        using BoostClock = boost::chrono::steady_clock;
        using Nanoseconds = std::chrono::nanoseconds;

        // Waking an idle CPU takes up to tens of microseconds, so a sleep ends that much sooner.
        // These steps settle where one sleep in eight ends too soon, and spins for the difference.
        static void learn(Nanoseconds lead, bool tooSoon) noexcept {
            lead += Nanoseconds(tooSoon ? -3500 : 500);
            wakeUpTime_.store(std::clamp(lead, Nanoseconds(0), Nanoseconds(50'000)),
                              std::memory_order_relaxed);
        }

#ifdef __linux__
        // The kernel lets a timer fire this much late, 50 us by default, and it usually does.
        static Nanoseconds timerSlack() noexcept {
            return Nanoseconds((std::max)(0, ::prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0)));
        }

        // Both read one system clock, and not asking BoostClock saves linking Boost.Chrono.
        static BoostClock::time_point onBoostClock(Instant time) {
            return deadlineAfter(BoostClock::time_point(), time.time_since_epoch());
        }
#else
        static Nanoseconds timerSlack() noexcept { return {}; }

        static BoostClock::time_point onBoostClock(Instant time) {
            return deadlineAfter(BoostClock::now(), timeUntil(time, now()));
        }
#endif

        void block(Instant until) {
            boost::unique_lock<boost::mutex> lock(mutex_);
            if (until == never) {
                if (!woken_) condition_.wait(lock);
                return;
            }
            // Aim early by the slack. If the timer really is that early, wait out the rest.
            for (Nanoseconds const early : {timerSlack(), Nanoseconds(0)}) {
                if (!woken_ && now() < until)
                    condition_.wait_until(lock, onBoostClock(until - early));
            }
        }

        static inline std::atomic<Nanoseconds> wakeUpTime_{Nanoseconds(0)};
        std::atomic<bool> woken_{false};
        boost::mutex mutex_;
        boost::condition_variable condition_;
    };
};

} // namespace boost::delay_queue::detail

#endif
