// Delays and deadlines on any clock, as times to wake on the steady clock.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ALARM_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ALARM_HPP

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
    Instant due;        // when the thing is expected
    Instant look = due; // when to look again: sooner, if the expectation may be wrong
};

template <class Sync>
Alarm alarmIn(std::chrono::nanoseconds delay, std::chrono::nanoseconds recheck) {
    if (delay.count() <= 0) return {atOnce};
    Instant const now = Sync::now();
    return {deadlineAfter(now, delay), deadlineAfter(now, (std::min)(delay, recheck))};
}

template <class Sync, TimePoint P>
Alarm alarmAt(P deadline, std::chrono::nanoseconds recheck) {
    using Clock = typename P::clock;
    if constexpr (std::same_as<P, Instant>)
        return {deadline};
    else if constexpr (std::same_as<Clock, ManualClock>)
        return {deadline <= Clock::now() ? atOnce : never}; // advance() does the waking
    else
        return alarmIn<Sync>(toNanoseconds(timeUntil(deadline, Clock::now())), recheck);
}

} // namespace boost::delay_queue::detail

#endif
