// Only Timed elements can be retried with a delay.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: NewTimeFor

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

void f(DelayQueue<Timed<int>*>& queue) { queue.takeLease().retry(std::chrono::seconds(1)); }
