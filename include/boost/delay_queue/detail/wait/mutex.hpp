// The queue's lock: a plain mutex, whose contenders try again a few times before they park. Calls
// hold it for tens of nanoseconds, and parking takes microseconds.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_MUTEX_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_MUTEX_HPP

#include <boost/assert.hpp>
#include <boost/atomic/atomic.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait/pause.hpp>

#include <atomic>
#include <cstdint>

namespace boost::delay_queue::detail {

// Whoever finds it free takes it. Whenever a thread is parked, either the word says `wanted` or a
// thread has been woken that will make it say so.
template <class Machine>
class ParkingLock {
public:
    BOOST_FORCEINLINE void lock() noexcept {
        if (!tryLock()) [[unlikely]]
            lockContended();
        noteTurn();
    }

    // The next holder may destroy the lock at once. notify_one() uses only the word's address.
    BOOST_FORCEINLINE void unlock() noexcept {
        if (word_.exchange(vacant, boost::memory_order_release) == wanted) [[unlikely]]
            word_.notify_one();
    }

private:
    static constexpr std::uint32_t vacant = 0;
    static constexpr std::uint32_t held = 1;
    static constexpr std::uint32_t wanted = 2; // held, and a thread may be parked

    BOOST_FORCEINLINE bool tryLock() noexcept {
        std::uint32_t expected = vacant;
        return word_.compare_exchange_strong(expected, held, boost::memory_order_acquire);
    }

    [[nodiscard]] bool isHeld() const noexcept {
        return word_.load(boost::memory_order_relaxed) != vacant;
    }

    [[nodiscard]] std::uint32_t turns() const noexcept {
        return turns_.load(std::memory_order_relaxed);
    }
    void noteTurn() noexcept { turns_.store(turns() + 1, std::memory_order_relaxed); }

    // While another thread makes call after call, moving the data between the cores would cost more
    // than the calls do. So it would if one call outlasts the pause, which mostly means that such
    // moves are slow. That thread is left a few microseconds in which to keep the data in its
    // cache.
    void standBack(int attempt) const noexcept {
        std::uint32_t const before = turns();
        Machine::pause(8);
        if (attempt < 5 && (turns() - before >= 2 || isHeld())) Machine::pause(64);
    }

    BOOST_NOINLINE void lockContended() noexcept {
        for (int attempt = 0; attempt < Machine::attempts; ++attempt) {
            standBack(attempt);
            if (!isHeld() && tryLock()) return;
        }
        while (word_.exchange(wanted, boost::memory_order_acquire) != vacant)
            word_.wait(wanted, boost::memory_order_relaxed);
    }

    Machine::Word word_{vacant};
    std::atomic<std::uint32_t> turns_{0}; // how often it has been taken; only a hint
};

// What the lock runs on. The schedule explorer in the tests supplies another.
struct RealMachine {
    // Boost's wait() parks at once, in a call that pthread_cancel leaves alone.
    using Word = boost::atomic<std::uint32_t>;

    static constexpr int attempts = 16;

    static void pause(int count) noexcept {
        for (int i = 0; i < count; ++i) detail::pauseBriefly();
    }
};

// In a debug build, a thread that locks it twice trips an assertion instead of hanging.
class Mutex {
public:
    BOOST_FORCEINLINE void lock() {
        BOOST_ASSERT_MSG(owner_.load(std::memory_order_relaxed) != thisThread(),
                         "code that runs under the queue's lock must not call the queue");
        lock_.lock();
        noteOwner(true);
    }

    BOOST_FORCEINLINE void unlock() noexcept {
        noteOwner(false);
        lock_.unlock();
    }

private:
    static void const* thisThread() noexcept {
        thread_local char marker;
        return &marker;
    }

    void noteOwner([[maybe_unused]] bool owned) noexcept {
#ifndef BOOST_ASSERT_IS_VOID
        owner_.store(owned ? thisThread() : nullptr, std::memory_order_relaxed);
#endif
    }

    [[maybe_unused]] std::atomic<void const*> owner_{nullptr};
    ParkingLock<RealMachine> lock_;
};

} // namespace boost::delay_queue::detail

#endif
