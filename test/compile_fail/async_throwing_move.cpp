// asyncTake could lose an element whose move throws.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: MovesWithoutThrowing

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/use_future.hpp>

using namespace boost::delay_queue;

void f(DelayQueue<Timed<std::string const>>& queue) { asyncTake(queue, boost::asio::use_future); }
