// How a stop request reaches a sleeping thread.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_STOP_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_STOP_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/wait/wakeable.hpp>

#include <stop_token>

namespace boost::delay_queue::detail {

// While it lives, a stop request wakes `sleeper`. It is out of line, which every caller would
// otherwise pay for in compile time.
class StopListener {
public:
    BOOST_NOINLINE StopListener(std::stop_token const& stop, Wakeable& sleeper) noexcept
        : callback_(stop, Wake{sleeper}) {}
    BOOST_NOINLINE ~StopListener() = default;

private:
    struct Wake {
        void operator()() const noexcept { sleeper.wake(); }
        Wakeable& sleeper;
    };

    std::stop_callback<Wake> callback_;
};

} // namespace boost::delay_queue::detail

#endif
