// A deadline must be on the element's clock.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: DelayOrDeadline

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

Timed<int> element(1, std::chrono::system_clock::now());
