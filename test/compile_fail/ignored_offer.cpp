// An offer can be refused, so ignoring its result is warned of.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: nodiscard

#include <boost/delay_queue.hpp>

#pragma GCC diagnostic error "-Wunused-result"

using namespace boost::delay_queue;

void f(DelayQueue<Timed<int>>& queue, Timed<int> element) { queue.offer(element); }
