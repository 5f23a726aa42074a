// What DelayQueue asks of elements, allocators, ranges and containers.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_REQUIREMENTS_HPP
#define BOOST_DELAY_QUEUE_DETAIL_REQUIREMENTS_HPP

#include <boost/delay_queue/delayed.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

namespace boost::delay_queue::detail {

template <class E>
concept MovableOrCopyable = std::is_move_constructible_v<E> || std::is_copy_constructible_v<E>;

template <class A, class E>
concept AllocatorOf = std::same_as<typename A::value_type, E> && requires(A& allocator) {
    allocator.deallocate(allocator.allocate(std::size_t{1}), std::size_t{1});
};

template <class E, class Allocator>
concept Queueable = Delayed<E> && MovableOrCopyable<E> && AllocatorOf<Allocator, E>;

// A conversion to another value_type could consume the element and then fail.
template <class C, class E>
concept ContainerOf =
    std::same_as<typename C::value_type, E> &&
    requires(C& container, E& element) { container.push_back(std::move_if_noexcept(element)); };

// Ranges are described by what <iterator> and <span> declare, since <ranges> is slow to compile.
template <class R>
using IteratorOf = decltype(std::ranges::begin(std::declval<R&>()));

// An rvalue view or span does not own its elements, so being an rvalue is not enough.
template <class R>
concept OwningRvalue =
    !std::is_lvalue_reference_v<R> && !std::ranges::enable_view<std::remove_cvref_t<R>> &&
    !std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>;

template <class R, class Reference = std::iter_reference_t<IteratorOf<R>>>
inline constexpr bool yieldsMovables = !std::is_const_v<std::remove_reference_t<Reference>> &&
                                       (OwningRvalue<R> || !std::is_lvalue_reference_v<Reference>);

template <class R, class E>
using OfferedAs = std::conditional_t<yieldsMovables<R>, E&&, E const&>;

template <class R, class E>
concept RangeOf =
    requires(R& range) { std::ranges::end(range); } && std::input_iterator<IteratorOf<R>> &&
    std::same_as<std::remove_cvref_t<std::iter_reference_t<IteratorOf<R>>>, E> &&
    (yieldsMovables<R> || std::is_copy_constructible_v<E>);

} // namespace boost::delay_queue::detail

#endif
