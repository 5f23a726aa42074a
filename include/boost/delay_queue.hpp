// The whole library, except the Asio support in <boost/delay_queue/asio.hpp>.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_HPP
#define BOOST_DELAY_QUEUE_HPP

#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/delay_queue/lease.hpp>
#include <boost/delay_queue/manual_clock.hpp>
#include <boost/delay_queue/options.hpp>
#include <boost/delay_queue/queue.hpp>
#include <boost/delay_queue/queue_closed.hpp>
#include <boost/delay_queue/stats.hpp>
#include <boost/delay_queue/time.hpp>
#include <boost/delay_queue/timed.hpp>
#include <boost/delay_queue/version.hpp>

#endif
