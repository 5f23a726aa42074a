// std::stop_token, or a token that never stops where the standard library has none.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_STOP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_STOP_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait/wakeable.hpp>

#include <version>

#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

namespace boost::delay_queue::detail {

#ifdef __cpp_lib_jthread

using StopToken = std::stop_token;

// While it lives, a stop request wakes `sleeper`. It is out of line, which every caller would
// otherwise pay for in compile time.
class StopListener {
public:
    BOOST_NOINLINE StopListener(StopToken const& stop, Wakeable& sleeper) noexcept
        : callback_(stop, Wake{sleeper}) {}
    BOOST_NOINLINE ~StopListener() = default;

private:
    struct Wake {
        void operator()() const noexcept { sleeper.wake(); }
        Wakeable& sleeper;
    };

    std::stop_callback<Wake> callback_;
};

#else

struct StopToken {
    static bool stop_requested() noexcept { return false; }
};

struct StopListener {
    StopListener(StopToken /*stop*/, Wakeable& /*sleeper*/) noexcept {}
};

#endif

} // namespace boost::delay_queue::detail

#endif
