// The settings of a queue.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_OPTIONS_HPP
#define BOOST_DELAY_QUEUE_OPTIONS_HPP

#include <boost/throw_exception.hpp>

#include <chrono>
#include <cstddef>
#include <limits>
#include <stdexcept>

namespace boost::delay_queue {

/// No limit, as a capacity or as a count.
inline constexpr std::size_t unbounded = (std::numeric_limits<std::size_t>::max)();

struct Options {
    /// The most elements and leases at one time.
    std::size_t capacity = unbounded;

    /// How long before a deadline the leader stops sleeping and busy-waits.
    std::chrono::nanoseconds spin{0};

    /// The longest sleep on a time that may not pass at the rate of the steady clock.
    std::chrono::nanoseconds recheck = std::chrono::seconds(1);

    /// How late a delivery may be so that it can share a wake-up. Not together with `spin`.
    std::chrono::nanoseconds tolerance{0};
};

namespace detail {

inline Options validated(Options const& options) {
    auto const require = [](bool holds, char const* message) {
        if (!holds) boost::throw_exception(std::invalid_argument(message));
    };
    require(options.capacity > 0, "delay_queue: capacity must be at least 1");
    require(options.spin.count() >= 0, "delay_queue: spin must not be negative");
    require(options.recheck.count() > 0, "delay_queue: recheck must be positive");
    require(options.tolerance.count() >= 0, "delay_queue: tolerance must not be negative");
    require(options.tolerance.count() == 0 || options.spin.count() == 0,
            "delay_queue: tolerance and spin cannot both be set");
    return options;
}

} // namespace detail
} // namespace boost::delay_queue

#endif
