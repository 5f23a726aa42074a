// Delays and deadlines on any clock, as times to wake on the steady clock.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_ALARM_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_ALARM_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/manual_clock.hpp>
#include <boost/delay_queue/time.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>

namespace boost::delay_queue::detail {

using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant atOnce = (Instant::min)();
inline constexpr Instant never = (Instant::max)();

struct Alarm {
    [[nodiscard]] bool isNow() const noexcept { return due == atOnce; }

    Instant due;        // when the thing is expected
    Instant wake = due; // when to check on it: sooner, if the expectation may be wrong
};

template <class Sync>
BOOST_FORCEINLINE Alarm alarmIn(std::chrono::nanoseconds delay, std::chrono::nanoseconds recheck) {
    if (delay.count() <= 0) return {atOnce};
    Instant const now = Sync::now();
    return {delay_queue::deadlineAfter(now, delay),
            delay_queue::deadlineAfter(now, (std::min)(delay, recheck))};
}

template <class Sync, TimePoint P>
Alarm alarmAt(P deadline, std::chrono::nanoseconds recheck) {
    using Clock = P::clock;
    if constexpr (std::same_as<P, Instant>) {
        return {deadline};
    } else if constexpr (isManual<Clock>) {
        return {deadline <= Clock::now() ? atOnce : never}; // advance() does the waking
    } else {
        auto const delay = detail::timeUntil(deadline, Clock::now());
        return detail::alarmIn<Sync>(delay_queue::toNanoseconds(delay), recheck);
    }
}

} // namespace boost::delay_queue::detail

#endif
