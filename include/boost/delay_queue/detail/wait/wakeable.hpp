// Something asleep, as its wakers see it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_WAKEABLE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_WAKEABLE_HPP

#include <boost/config.hpp>

namespace boost::delay_queue::detail {

class BOOST_SYMBOL_VISIBLE Wakeable {
public:
    Wakeable(Wakeable const&) = delete;
    Wakeable& operator=(Wakeable const&) = delete;

    // Ends the current sleep, or else the next. It means "look again" and hands nothing over.
    // Any thread may call it, with or without the queue's lock.
    virtual void wake() noexcept = 0;

protected:
    Wakeable() = default;
    virtual ~Wakeable() = default;
};

} // namespace boost::delay_queue::detail

#endif
