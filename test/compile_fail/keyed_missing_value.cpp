// Only a monostate value can be left out of an offer.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: monostate

#include <boost/delay_queue/keyed.hpp>

using namespace boost::delay_queue;

auto offered = KeyedDelayQueue<int, int>().offer(1, std::chrono::seconds(1));
