// The exception for an element that a closed queue will never accept.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_QUEUE_CLOSED_HPP
#define BOOST_DELAY_QUEUE_QUEUE_CLOSED_HPP

#include <boost/config.hpp>

#include <stdexcept>

namespace boost::delay_queue {

class BOOST_SYMBOL_VISIBLE QueueClosed : public std::runtime_error {
public:
    QueueClosed() : std::runtime_error("delay_queue: the queue is closed") {}
};

} // namespace boost::delay_queue

#endif
