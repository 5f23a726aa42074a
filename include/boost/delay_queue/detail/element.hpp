// What the queue needs to know about an element besides its time.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ELEMENT_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ELEMENT_HPP

#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/timed.hpp>
#include <boost/throw_exception.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace boost::delay_queue::detail {

// Whether it has a place in the order: a null pointer and a NaN deadline have none.
template <class E>
bool isOrderable(E const& element) noexcept {
    if constexpr (Pointer<E>)
        return !(element == nullptr);
    else if constexpr (TimedElement<E>)
        return !detail::isNaN(element.deadline.time_since_epoch());
    else
        return true;
}

template <class E>
void requireOrderable(E const& element) {
    if (!detail::isOrderable(element))
        boost::throw_exception(std::invalid_argument(
            Pointer<E> ? "delay_queue: an element is null" : "delay_queue: a deadline is NaN"));
}

// Whether destroying a moved-from T is sure to run no user code. If so it can be done under the
// lock, which saves taking the lock a second time to free the slot.
template <class T>
inline constexpr bool emptiedByMove = std::is_trivially_destructible_v<T>;
template <class T>
inline constexpr bool emptiedByMove<std::shared_ptr<T>> = true;
template <class T>
inline constexpr bool emptiedByMove<std::unique_ptr<T>> = true;
template <>
inline constexpr bool emptiedByMove<std::string> = true;
template <class T, class Clock>
inline constexpr bool emptiedByMove<Timed<T, Clock>> = emptiedByMove<T>;

} // namespace boost::delay_queue::detail

#endif
