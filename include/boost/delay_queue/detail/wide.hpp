// 128-bit integers, in which sums and products of 64-bit times are exact.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WIDE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WIDE_HPP

#include <boost/config.hpp>

#ifndef BOOST_HAS_INT128
#include <boost/multiprecision/cpp_int.hpp>
#endif

namespace boost::delay_queue::detail {

#ifdef BOOST_HAS_INT128
using Wide = boost::int128_type;
#else
using Wide = boost::multiprecision::int128_t;
#endif

} // namespace boost::delay_queue::detail

#endif
