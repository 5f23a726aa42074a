// Locking, sleeping and interruption, on Boost.Thread. It knows nothing of elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_SYNC_HPP
#define BOOST_DELAY_QUEUE_DETAIL_SYNC_HPP

#include <boost/assert.hpp>
#include <boost/chrono/system_clocks.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait_list.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/thread/condition_variable.hpp>
#include <boost/thread/mutex.hpp>
#include <boost/thread/thread_only.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace boost::delay_queue::detail {

// What the core needs from the platform. The schedule explorer in the tests supplies another.
struct ThreadSync {
    static Instant now() noexcept { return Instant::clock::now(); }

    static void interruptionPoint() {
#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
        boost::this_thread::interruption_point();
#endif
    }

    class Mutex {
    public:
        void lock() {
            if (!mutex_.try_lock()) [[unlikely]]
                lockContended();
            noteOwner(true);
        }

        void unlock() noexcept {
            noteOwner(false);
            mutex_.unlock();
        }

    private:
        // The lock is held for nanoseconds and parking costs microseconds. Standing back lets the
        // holder make many calls with the data in its cache. A holder that has been preempted
        // costs the others only these few pauses.
        BOOST_NOINLINE void lockContended() {
            BOOST_ASSERT_MSG(owner_.load(std::memory_order_relaxed) != std::this_thread::get_id(),
                             "code that runs under the queue's lock must not call the queue");
            using std::chrono::microseconds;
            for (microseconds pause(1); pause <= microseconds(8); pause *= 2) {
                for (Instant const end = now() + pause; now() < end;) {}
                if (mutex_.try_lock()) return;
            }
            mutex_.lock();
        }

        void noteOwner([[maybe_unused]] bool owned) noexcept {
#ifndef BOOST_ASSERT_IS_VOID
            owner_.store(owned ? std::this_thread::get_id() : std::thread::id(),
                         std::memory_order_relaxed);
#endif
        }

        boost::mutex mutex_;
        [[maybe_unused]] std::atomic<std::thread::id> owner_{};
    };

    // Where one thread sleeps. Having its own condition variable, it can be woken alone.
    class Sleeper final : public Waiter {
    public:
        void wake() noexcept override {
            woken_ = true;
            { std::lock_guard const betweenCheckAndWait(mutex_); }
            condition_.notify_one();
        }

        // Returns at `until`, after wake(), or spuriously. From `spinFrom` on it keeps the CPU.
        void sleep(Instant until, Instant spinFrom) {
            Instant const blockUntil = (std::min)(until, spinFrom);
            if (spinFrom >= until || now() < blockUntil) block(blockUntil);
            while (!woken_ && spinFrom < until && now() >= spinFrom && now() < until)
                interruptionPoint();
            woken_ = false;
            interruptionPoint();
        }

    private:
        using BoostClock = boost::chrono::steady_clock;

#ifdef __linux__
        // The kernel lets a timer fire this much late, 50 us by default, and on a quiet CPU it
        // does.
        static std::chrono::nanoseconds timerSlack() noexcept {
            return std::chrono::nanoseconds((std::max)(0, ::prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0)));
        }

        // Both read one system clock, and not asking BoostClock saves linking Boost.Chrono.
        static BoostClock::time_point onBoostClock(Instant time) {
            return deadlineAfter(BoostClock::time_point(), time.time_since_epoch());
        }
#else
        static std::chrono::nanoseconds timerSlack() noexcept { return {}; }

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
            for (Instant const aim : {deadlineAfter(until, -timerSlack()), until}) {
                if (!woken_ && now() < aim) condition_.wait_until(lock, onBoostClock(aim));
            }
        }

        std::atomic<bool> woken_{false};
        boost::mutex mutex_;
        boost::condition_variable condition_;
    };
};

} // namespace boost::delay_queue::detail

#endif
