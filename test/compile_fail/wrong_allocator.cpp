// The allocator must be one for the element type.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: AllocatorOf

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

DelayQueue<Timed<int>, std::allocator<int>> queue;
