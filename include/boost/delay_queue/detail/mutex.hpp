// The queue's lock, for holders that keep it for nanoseconds.
//
// Unlocking is one plain store. That halves the cost of a call's locking, and touches nothing that
// the next holder may destroy. The price is that it wakes nobody, so contenders line up on a
// boost::mutex and only the first of them watches the lock.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_MUTEX_HPP
#define BOOST_DELAY_QUEUE_DETAIL_MUTEX_HPP

#include <boost/assert.hpp>
#include <boost/config.hpp>
#include <boost/thread/mutex.hpp>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace boost::delay_queue::detail {

class Mutex {
public:
    BOOST_FORCEINLINE void lock() {
        if (reserved_.load(std::memory_order_relaxed) || !tryLock()) [[unlikely]]
            lockContended();
        turns_.store(turns_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
        noteOwner(true);
    }

    void unlock() noexcept {
        noteOwner(false);
        locked_.store(false, std::memory_order_release);
    }

private:
    using Clock = std::chrono::steady_clock;
    using Micros = std::chrono::microseconds;

    static constexpr std::chrono::nanoseconds transferTime{300};

    bool tryLock() noexcept { return !locked_.exchange(true, std::memory_order_acquire); }

    bool seizeWithin(Micros time) noexcept {
        // It tries before it asks the time, since one reading of a slow clock can use `time` up.
        for (auto const end = Clock::now() + time;
             locked_.load(std::memory_order_relaxed) || !tryLock();) {
            if (Clock::now() >= end) return false;
        }
        return true;
    }

    BOOST_NOINLINE void lockContended() {
        BOOST_ASSERT_MSG(owner_.load(std::memory_order_relaxed) != std::this_thread::get_id(),
                         "code that runs under the queue's lock must not call the queue");
        std::lock_guard const firstInLine(line_);

        // While others are making call after call, standing back lets them keep the data in their
        // cache, which a pipeline's throughput depends on. If their calls are further apart than
        // moving the data takes, it is better to work side by side.
        for (std::chrono::nanoseconds pause(500); pause <= Micros(32); pause *= 4) {
            unsigned const before = turns_.load(std::memory_order_relaxed);
            for (auto const end = Clock::now() + pause; Clock::now() < end;) {}
            if (turns_.load(std::memory_order_relaxed) - before <= pause / transferTime) break;
        }

        // Then it is our turn. If that takes long, the holder is busy or has been preempted.
        reserved_.store(true, std::memory_order_relaxed);
        for (Micros spin(20); !seizeWithin(spin); spin = Micros(1))
            std::this_thread::sleep_for(Micros(20));
        reserved_.store(false, std::memory_order_relaxed);
    }

    void noteOwner([[maybe_unused]] bool owned) noexcept {
#ifndef BOOST_ASSERT_IS_VOID
        owner_.store(owned ? std::this_thread::get_id() : std::thread::id(),
                     std::memory_order_relaxed);
#endif
    }

    std::atomic<unsigned> turns_{0};
    std::atomic<bool> locked_{false};
    std::atomic<bool> reserved_{false}; // for the first in line, so that nobody starves
    [[maybe_unused]] std::atomic<std::thread::id> owner_;
    boost::mutex line_;
};

} // namespace boost::delay_queue::detail

#endif
