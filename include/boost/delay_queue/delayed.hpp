// The Delayed concept: what the queue asks of its elements.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DELAYED_HPP
#define BOOST_DELAY_QUEUE_DELAYED_HPP

#include <boost/delay_queue/time.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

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

template <class P>
concept Pointer =
    !requires(P const& pointer) { pointer.getDelay(); } && requires(P const& pointer) {
        pointer == nullptr;
        requires std::is_lvalue_reference_v<decltype(*pointer)>;
    };

// The object that should have getDelay() and <.
template <class E>
auto const& subject(E const& element) {
    if constexpr (Pointer<E>)
        return *element;
    else
        return element;
}

template <class E>
using Subject = std::remove_cvref_t<decltype(detail::subject(std::declval<E const&>()))>;

} // namespace detail

/// A type with `getDelay() const`, which returns a duration, and `<`; or a pointer to one.
template <class E>
concept Delayed = detail::GetDelayReturnsADuration<detail::Subject<E>> &&
                  detail::OrderedByLessThan<detail::Subject<E>>;

} // namespace boost::delay_queue

#endif
