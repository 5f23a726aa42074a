// std::stop_token, or a token that never stops where the standard library has none.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_STOP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_STOP_HPP

#include <version>

#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

namespace boost::delay_queue::detail {

#ifdef __cpp_lib_jthread

using StopToken = std::stop_token;

template <class F>
using StopCallback = std::stop_callback<F>;

#else

struct StopToken {
    static bool stop_requested() noexcept { return false; }
};

template <class F>
struct StopCallback {
    StopCallback(StopToken /*token*/, F /*callback*/) noexcept {}
};

#endif

} // namespace boost::delay_queue::detail

#endif
