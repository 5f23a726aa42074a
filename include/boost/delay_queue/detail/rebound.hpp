// The user's allocator, for the queue's own types.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_REBOUND_HPP
#define BOOST_DELAY_QUEUE_DETAIL_REBOUND_HPP

#include <memory>
#include <vector>

namespace boost::delay_queue::detail {

template <class Allocator, class T>
using Rebound = std::allocator_traits<Allocator>::template rebind_alloc<T>;

template <class T, class Allocator>
using Vector = std::vector<T, Rebound<Allocator, T>>;

} // namespace boost::delay_queue::detail

#endif
