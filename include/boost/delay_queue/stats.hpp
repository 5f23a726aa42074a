// The figures of a queue at one moment.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_STATS_HPP
#define BOOST_DELAY_QUEUE_STATS_HPP

#include <chrono>
#include <cstddef>
#include <optional>

namespace boost::delay_queue {

/// Known as DelayQueue<E>::Stats.
struct QueueStats {
    /// The elements that wait, due or not.
    std::size_t queued = 0;

    /// The elements that workers hold.
    std::size_t leased = 0;

    /// The head's delay. It is negative when consumers are behind.
    std::optional<std::chrono::nanoseconds> nextDelay;

    friend bool operator==(QueueStats const&, QueueStats const&) = default;
};

} // namespace boost::delay_queue

#endif
