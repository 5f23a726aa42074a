// A callback with no executor needs the overload of asyncTake that is given one.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: BringsAnExecutor

#include <boost/delay_queue/asio.hpp>

using namespace boost::delay_queue;

void f(DelayQueue<Timed<int>>& queue) {
    asyncTake(queue, [](boost::system::error_code, std::optional<Timed<int>>) {});
}
