// A handler that has no executor would run on threads that nobody asked for.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: needs an executor as the first argument

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/detached.hpp>

using namespace boost::delay_queue;

void f(DelayQueue<Timed<int>>& queue) { asyncTake(queue, boost::asio::detached); }
