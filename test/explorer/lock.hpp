// The real lock inside the explorer, on a word whose every access is a point of preemption.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_LOCK_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_LOCK_HPP

#include "explorer.hpp"

#include <boost/delay_queue/detail/wait/mutex.hpp>

#include <cstdint>
#include <deque>
#include <memory>

namespace test {

// Parks and wakes as a futex does. Which of several parked threads is woken is the explorer's
// choice.
class ExplorerWord {
public:
    explicit ExplorerWord(std::uint32_t value) : value_(value) {}

    std::uint32_t load(boost::memory_order /*order*/) const { return yield(), value_; }

    std::uint32_t exchange(std::uint32_t value, boost::memory_order /*order*/) {
        return yield(), std::exchange(value_, value);
    }

    bool compare_exchange_strong(std::uint32_t& expected, std::uint32_t value,
                                 boost::memory_order /*order*/) {
        yield();
        if (value_ != expected) return expected = value_, false;
        return value_ = value, true;
    }

    void wait(std::uint32_t old, boost::memory_order order) {
        while (load(order) == old) {
            bool woken = false;
            parked_.push_back(&woken);
            World::current->sleepUntil(never, woken); // a signal may end it early
            std::erase(parked_, &woken);
        }
    }

    void notify_one() {
        yield();
        if (parked_.empty()) return;
        bool* const chosen = parked_[World::current->choose(parked_.size())];
        *chosen = true;
        std::erase(parked_, chosen);
    }

private:
    static void yield() {
        World::current->pauseUntil([] { return true; });
    }

    std::uint32_t value_;
    std::deque<bool*> parked_;
};

struct ExplorerMachine {
    using Word = ExplorerWord;
    static constexpr int attempts = 1;
    static void pause(int /*count*/) noexcept {}
};

// Threads that each hold the lock a few times. One that is never woken shows as a deadlock.
class LockScene {
public:
    static constexpr int extraPreemptions = 1;

    LockScene(World& world, int turns) : world_(world), turns_(turns) {}

    void thread() {
        world_.spawn([this] {
            for (int turn = 0; turn < turns_; ++turn) {
                lock_.lock();
                world_.expect(++holders_ == 1, "two holders");
                world_.sleepUntil(world_.now() + std::chrono::seconds(1), false);
                --holders_;
                lock_.unlock();
            }
        });
    }

    void run() {
        world_.run([this](Instant /*until*/) {
            world_.expect(holders_ == 1, "threads are parked beside a free lock");
        });
    }

private:
    World& world_;
    int turns_;
    int holders_ = 0;
    boost::delay_queue::detail::ParkingLock<ExplorerMachine> lock_;
};

} // namespace test

#endif
