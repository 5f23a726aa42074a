// What one thread blocks on, until another rings it or a time comes.
//
// Only Boost.Thread's condition variable can be interrupted. With glibc it makes a second system
// call after every wait, which is about 7% of what a service spends on the queue. So there a thread
// that cannot be interrupted blocks on a semaphore. Both are points of cancellation.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_BELL_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_BELL_HPP

#include <boost/chrono/system_clocks.hpp>
#include <boost/delay_queue/detail/wait/alarm.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/thread/condition_variable.hpp>

#include <atomic>
#include <chrono>
#include <ctime>
#include <mutex>
#include <optional>

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 30
#define BOOST_DELAY_QUEUE_DETAIL_SEMAPHORE
#include <semaphore.h>
#endif

namespace boost::delay_queue::detail {

class Bell {
public:
    explicit Bell([[maybe_unused]] bool isInterruptible) {
#ifdef BOOST_DELAY_QUEUE_DETAIL_SEMAPHORE
        sem_init(&semaphore_, 0, 0); // it holds no resource, and needs no sem_destroy()
        if (!isInterruptible) return;
#endif
        condition_.emplace();
    }

    ~Bell() {
        if (wasEverRung_) awaitFinishRing();
    }

    [[nodiscard]] bool hasRung() const noexcept { return hasRung_.load(std::memory_order_relaxed); }

    // Returns whether it had rung. If so, what the ringer did before is visible.
    bool reset() noexcept { return hasRung_.exchange(false); }

    // The mutex stays locked until finishRing(), which keeps the bell alive.
    void beginRing() noexcept {
        mutex_.lock();
        hasRung_ = wasEverRung_ = true;
    }

    void finishRing() noexcept {
        if (condition_) condition_->notify_one();
#ifdef BOOST_DELAY_QUEUE_DETAIL_SEMAPHORE
        if (!condition_) sem_post(&semaphore_);
#endif
        mutex_.unlock();
    }

    // Returns when `end` comes, when it has rung since reset(), or spuriously.
    void waitUntil(Instant end) {
#ifdef BOOST_DELAY_QUEUE_DETAIL_SEMAPHORE
        if (!condition_) {
            auto const ticks = end.time_since_epoch().count();
            timespec const time{.tv_sec = std::time_t(ticks / std::nano::den),
                                .tv_nsec = long(ticks % std::nano::den)};
            end == never ? sem_wait(&semaphore_)
                         : sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &time);
            if (hasRung()) awaitFinishRing(); // now, and not later under the queue's lock
            return;
        }
#endif
        std::unique_lock lock(mutex_);
        if (hasRung()) return;
        end == never ? condition_->wait(lock)
                     : void(condition_->wait_until(lock, onBoostClock(end)));
    }

private:
    using BoostClock = boost::chrono::steady_clock;

    static BoostClock::time_point onBoostClock(Instant time) {
#ifdef __linux__ // both read one system clock, and not asking BoostClock saves linking Boost.Chrono
        return delay_queue::deadlineAfter(BoostClock::time_point(), time.time_since_epoch());
#else
        return delay_queue::deadlineAfter(BoostClock::now(),
                                          detail::timeUntil(time, Instant::clock::now()));
#endif
    }

    void awaitFinishRing() noexcept { std::lock_guard const lock(mutex_); }

    std::atomic<bool> hasRung_{false};
    bool wasEverRung_ = false;
    std::mutex mutex_;
    std::optional<boost::condition_variable_any> condition_;
#ifdef BOOST_DELAY_QUEUE_DETAIL_SEMAPHORE
    sem_t semaphore_;
#endif
};

} // namespace boost::delay_queue::detail

#endif
