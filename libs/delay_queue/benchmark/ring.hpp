// Not a peer, but a floor: the least that a call can cost with the queue's lock and its check for
// interruption. It is first in, first out, with no order, no handles and nobody to wake.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_BENCHMARK_RING_HPP
#define BOOST_DELAY_QUEUE_BENCHMARK_RING_HPP

#include "queues.hpp"

namespace bench {

// As the queue does, it reads the clock for every element of a user's type, and seldom for Timed.
template <bool IsOwnType>
class Ring {
public:
    using Value = Count;

    void put(Count value, Count deadline) {
        Sync::interruptionPoint();
        std::lock_guard const lock(mutex_);
        if (end_ - begin_ == size) throw std::length_error("the ring is full");
        elements_[end_++ % size] = {value, instant(deadline)};
    }

    Count take() {
        Sync::interruptionPoint();
        for (;; std::this_thread::sleep_for(1ms)) {
            std::lock_guard const lock(mutex_);
            if (begin_ == end_) continue;
            auto const [value, deadline] = elements_[begin_ % size];
            if (IsOwnType || deadline > lastNow_) lastNow_ = Clock::now();
            if (deadline <= lastNow_) return ++begin_, value;
        }
    }

    void look() {
        std::lock_guard const lock(mutex_);
        benchmark::DoNotOptimize(elements_[begin_ % size].getDelay());
    }

private:
    using Sync = boost::delay_queue::detail::ThreadSync;
    static constexpr std::size_t size = 65536;

    Sync::Mutex mutex_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    Clock::time_point lastNow_;
    std::vector<Own<Count>> elements_{size};
};

} // namespace bench

#endif
