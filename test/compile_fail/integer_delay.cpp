// A getDelay() that returns a bare number has no unit.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: GetDelayReturnsADuration

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

struct Job {
    long getDelay() const;
    bool operator<(Job const&) const;
};

DelayQueue<Job> queue;
