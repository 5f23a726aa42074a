// The sync on which the real core runs inside the explorer.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_SYNC_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_SYNC_HPP

#include "explorer.hpp"

#include <boost/delay_queue/detail/wait/wait_list.hpp>

namespace test {

struct Interrupted {};

struct ExplorerSync {
    static Instant now() { return World::current->now(); }

    static std::chrono::nanoseconds lead() { return std::chrono::microseconds(50); }

    static void interruptionPoint() {
        World::Thread* const self = World::current->self();
        if (self != nullptr && std::exchange(self->interrupted, false)) throw Interrupted();
    }

    class Mutex {
    public:
        void lock() {
            if (World::current->self() == nullptr) return;
            // A fiber that paused while unwinding would mix its exception up with another's, so
            // it keeps going if it can. An interruption of the same sleep a step later covers it.
            if (locked_ || std::uncaught_exceptions() == 0)
                World::current->pauseUntil([this] { return !locked_; });
            locked_ = true;
        }

        void unlock() noexcept {
            if (World::current->self() != nullptr) locked_ = false;
        }

    private:
        bool locked_ = false;
    };

    class Sleeper final : public boost::delay_queue::detail::Waiter {
    public:
        void wake() noexcept override { woken_ = true; }

        // As with Boost.Thread, an interruption is noticed after a wake-up has been used up.
        void sleep(Instant until, Instant /*runningFrom*/, Instant /*time*/) {
            World::current->sleepUntil(until, woken_);
            woken_ = false;
            interruptionPoint();
        }

    private:
        bool woken_ = false;
    };
};

} // namespace test

#endif
