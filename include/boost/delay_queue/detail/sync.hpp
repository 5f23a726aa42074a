// Locking, sleeping and interruption, on Boost.Thread. It knows nothing of elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_SYNC_HPP
#define BOOST_DELAY_QUEUE_DETAIL_SYNC_HPP

#include <boost/assert.hpp>
#include <boost/config.hpp>
#include <boost/date_time/posix_time/posix_time_duration.hpp>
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
        // Linux lets a timer fire this much late, 50 us by default, and on a quiet CPU it does.
        static std::chrono::nanoseconds timerSlack() noexcept {
#ifdef __linux__
            return std::chrono::nanoseconds((std::max)(0, ::prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0)));
#else
            return {};
#endif
        }

        void block(Instant until) {
            if (until == never) {
                boost::unique_lock<boost::mutex> lock(mutex_);
                if (!woken_) condition_.wait(lock);
                return;
            }
            // Aim early by the slack. If the timer really is that early, wait out the rest.
            blockFor(timeUntil(until, now()) - timerSlack());
            blockFor(timeUntil(until, now()));
        }

        // wait_for() would need Boost.Chrono to be linked, and overflows on long times.
        void blockFor(std::chrono::nanoseconds time) {
            constexpr std::chrono::nanoseconds longest = std::chrono::years(10);
            if (time.count() <= 0) return;
            auto const micros =
                std::chrono::ceil<std::chrono::microseconds>((std::min)(time, longest));
            boost::unique_lock<boost::mutex> lock(mutex_);
            if (!woken_)
                condition_.timed_wait(lock, boost::posix_time::microseconds(micros.count()));
        }

        std::atomic<bool> woken_{false};
        boost::mutex mutex_;
        boost::condition_variable condition_;
    };
};

} // namespace boost::delay_queue::detail

#endif
