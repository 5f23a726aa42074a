// Finding by value needs ==.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: equality_comparable

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

struct Job {};

bool f(DelayQueue<Timed<Job>>& queue, Timed<Job> const& job) { return queue.contains(job); }
