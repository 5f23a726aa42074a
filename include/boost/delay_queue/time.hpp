// Durations and time points of std::chrono and Boost.Chrono, and all arithmetic on them. Every
// result is rounded up, so that nothing is early, and saturates, so that max() stays "never".
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TIME_HPP
#define BOOST_DELAY_QUEUE_TIME_HPP

#include <boost/chrono/duration.hpp>
#include <boost/chrono/time_point.hpp>
#include <boost/delay_queue/detail/wide.hpp>
#include <boost/throw_exception.hpp>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <type_traits>

namespace boost::delay_queue {
namespace detail {

template <class T>
inline constexpr bool isDuration = false;
template <class Rep, class Period>
inline constexpr bool isDuration<std::chrono::duration<Rep, Period>> = std::is_arithmetic_v<Rep>;
template <class Rep, class Period>
inline constexpr bool isDuration<boost::chrono::duration<Rep, Period>> = std::is_arithmetic_v<Rep>;

template <class T>
inline constexpr bool isTimePoint = false;
template <class Clock, class D>
inline constexpr bool isTimePoint<std::chrono::time_point<Clock, D>> = isDuration<D>;
template <class Clock, class D>
inline constexpr bool isTimePoint<boost::chrono::time_point<Clock, D>> = isDuration<D>;

} // namespace detail

/// A std::chrono or boost::chrono duration: any unit; signed, unsigned or floating.
template <class T>
concept Duration = detail::isDuration<std::remove_cvref_t<T>>;

/// A std::chrono or boost::chrono time point.
template <class T>
concept TimePoint = detail::isTimePoint<std::remove_cvref_t<T>>;

/// A type whose now() tells the time.
template <class T>
concept TimeSource = requires {
    typename T::duration;
    { T::now() } -> TimePoint;
    { T::now() } -> std::same_as<typename T::time_point>;
};

/// How long to wait: a duration, or a time point of any clock.
template <class T>
concept Timeout = Duration<T> || (TimePoint<T> && TimeSource<typename T::clock>);

/// When something is due on Clock: a delay from now, or a time point of that clock.
template <class T, class Clock>
concept DelayOrDeadline = Duration<T> || (TimePoint<T> && std::same_as<typename T::clock, Clock>);

namespace detail {

// It examines the bits, because under -ffast-math std::isnan is always false.
template <Duration D>
bool isNaN([[maybe_unused]] D duration) noexcept {
    if constexpr (std::floating_point<typename D::rep>) {
        constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << 52U;
        auto const volatile bits =
            std::bit_cast<std::uint64_t>(static_cast<double>(duration.count()));
        return bits << 1U > infinity << 1U; // without the sign
    } else {
        return false;
    }
}

template <Duration D>
void rejectNaN(D duration) {
    if (detail::isNaN(duration))
        boost::throw_exception(std::invalid_argument("delay_queue: a time is NaN"));
}

// `from` in ticks of To, rounded up. The result is exact up to 2^66, which is beyond any sum
// that saturate() keeps, and small enough that adding two results cannot overflow.
template <Duration To, Duration From>
auto ticks(From from) {
    using F = From::period;
    using T = To::period;
    constexpr auto nums = std::gcd(F::num, T::num);
    constexpr auto dens = std::gcd(F::den, T::den);
    constexpr Wide num = Wide(F::num / nums) * (T::den / dens);
    constexpr Wide den = Wide(F::den / dens) * (T::num / nums);
    constexpr Wide huge = Wide(1) << 125;
    static_assert(num < (Wide(1) << 61) || den < (Wide(1) << 59), "the two units are too unlike");

    detail::rejectNaN(from);
    if constexpr (std::floating_point<typename To::rep> ||
                  std::floating_point<typename From::rep>) {
        long double const exact = static_cast<long double>(from.count()) *
                                  static_cast<long double>(num) / static_cast<long double>(den);
        if constexpr (std::floating_point<typename To::rep>)
            return exact;
        else
            return static_cast<Wide>(std::ceil(std::clamp(exact, -0x1p66L, 0x1p66L)));
    } else {
        Wide const scaled = std::clamp<Wide>(from.count(), -huge / num, huge / num + 1) * num;
        return Wide(scaled / den + (scaled % den > 0 ? 1 : 0));
    }
}

template <Duration To, class Ticks>
To saturate(Ticks const& count) {
    using Limits = std::numeric_limits<typename To::rep>;
    return To(static_cast<To::rep>(std::clamp<Ticks>(count, Limits::lowest(), (Limits::max)())));
}

} // namespace detail

/// `duration` in nanoseconds, rounded up and saturated.
template <Duration D>
std::chrono::nanoseconds toNanoseconds(D duration) {
    using std::chrono::nanoseconds;
    return detail::saturate<nanoseconds>(detail::ticks<nanoseconds>(duration));
}

/// `start + delay` in the unit of `start`, rounded up and saturated.
template <TimePoint P, Duration D>
P deadlineAfter(P start, D delay) {
    using Unit = P::duration;
    return P(detail::saturate<Unit>(detail::ticks<Unit>(start.time_since_epoch()) +
                                    detail::ticks<Unit>(delay)));
}

/// A delay from now, or a time point in any unit, as a time point of Clock.
template <TimeSource Clock, DelayOrDeadline<Clock> When>
Clock::time_point toDeadline(When when) {
    using Point = Clock::time_point;
    if constexpr (Duration<When>)
        return delay_queue::deadlineAfter(Clock::now(), when);
    else
        return delay_queue::deadlineAfter(Point(), when.time_since_epoch());
}

namespace detail {

// `deadline - now`.
template <TimePoint P>
P::duration timeUntil(P deadline, P now) {
    using Unit = P::duration;
    return detail::saturate<Unit>(detail::ticks<Unit>(deadline.time_since_epoch()) -
                                  detail::ticks<Unit>(now.time_since_epoch()));
}

} // namespace detail
} // namespace boost::delay_queue

#endif
