// drainTo() needs a container of the element type.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: ContainerOf

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

void f(DelayQueue<Timed<int>>& queue, std::vector<int>& out) { queue.drainTo(out); }
