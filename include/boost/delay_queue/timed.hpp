// Timed: a value with a deadline, the ready-made Delayed element.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TIMED_HPP
#define BOOST_DELAY_QUEUE_TIMED_HPP

#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/time.hpp>

#include <chrono>
#include <concepts>
#include <type_traits>
#include <utility>

namespace boost::delay_queue {

/// A value that is due at a time point of Clock.
template <class T, TimeSource Clock = std::chrono::steady_clock>
    requires std::is_object_v<T>
struct Timed {
    using clock = Clock;

    template <DelayOrDeadline<Clock> When>
    Timed(T const& initial, When when)
        requires std::is_copy_constructible_v<T>
        : Timed(Checked{delay_queue::toDeadline<Clock>(when)}, initial) {}

    template <DelayOrDeadline<Clock> When>
    Timed(T&& initial, When when)
        requires std::is_move_constructible_v<T>
        : Timed(Checked{delay_queue::toDeadline<Clock>(when)}, std::move(initial)) {}

    T value;
    Clock::time_point deadline;

    [[nodiscard]] Clock::duration getDelay() const {
        return detail::timeUntil(deadline, Clock::now());
    }

    friend bool operator<(Timed const& a, Timed const& b) { return a.deadline < b.deadline; }

    friend bool operator==(Timed const& a, Timed const& b)
        requires std::equality_comparable<T>
    {
        return a.deadline == b.deadline && a.value == b.value;
    }

private:
    // The time is converted first, so that a NaN leaves the caller's value as it was.
    struct Checked {
        Clock::time_point deadline;
    };

    template <class U>
    Timed(Checked checked, U&& initial)
        : value(std::forward<U>(initial)), deadline(checked.deadline) {}
};

template <class T, Duration D>
Timed(T, D) -> Timed<T>;

template <class T, TimePoint P>
Timed(T, P) -> Timed<T, typename P::clock>;

namespace detail {

template <class E>
inline constexpr bool isTimed = false;
template <class T, class Clock>
inline constexpr bool isTimed<Timed<T, Clock>> = true;

template <class E>
concept TimedElement = isTimed<E>;

template <class E>
struct ClockOfElement {
    using type = void; // a user's own type does not say
};

template <class T, class Clock>
struct ClockOfElement<Timed<T, Clock>> {
    using type = Clock;
};

template <class E>
using ClockOf = ClockOfElement<Subject<E>>::type;

template <class E, class Clock>
concept TimedOn = TimedElement<E> && std::same_as<typename E::clock, Clock>;

template <class When, class E>
concept NewTimeFor = TimedElement<E> && DelayOrDeadline<When, typename E::clock>;

} // namespace detail
} // namespace boost::delay_queue

#endif
