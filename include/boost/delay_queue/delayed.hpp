// The Delayed concept: what the queue asks of its elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DELAYED_HPP
#define BOOST_DELAY_QUEUE_DELAYED_HPP

#include <boost/delay_queue/time.hpp>

#include <concepts>
#include <type_traits>

namespace boost::delay_queue {
namespace detail {

// Each requirement has a name of its own, because the name is what a compiler reports.
template <class T>
concept GetDelayReturnsADuration = requires(T const& element) {
    { element.getDelay() } -> Duration;
};

template <class T>
concept OrderedByLessThan = requires(T const& element) {
    { element < element } -> std::convertible_to<bool>;
};

template <class T>
concept DelayedValue = GetDelayReturnsADuration<T> && OrderedByLessThan<T>;

template <class P>
concept DelayedPointer = !DelayedValue<P> && requires(P const& pointer) {
    pointer == nullptr;
    requires std::is_lvalue_reference_v<decltype(*pointer)>;
    requires DelayedValue<std::remove_cvref_t<decltype(*pointer)>>;
};

} // namespace detail

/// A type with `getDelay() const`, which returns a duration, and `<`; or a pointer to one.
template <class E>
concept Delayed = detail::DelayedValue<E> || detail::DelayedPointer<E>;

namespace detail {

// The object that has getDelay() and <.
template <Delayed E>
auto const& subject(E const& element) {
    if constexpr (DelayedPointer<E>)
        return *element;
    else
        return element;
}

template <Delayed E>
using Subject = std::remove_cvref_t<decltype(subject(std::declval<E const&>()))>;

} // namespace detail
} // namespace boost::delay_queue

#endif
