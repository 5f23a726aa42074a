// Keys must be comparable.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: ComparesKeys

#include <boost/delay_queue/keyed.hpp>

using namespace boost::delay_queue;

struct Id {};

struct Hash {
    std::size_t operator()(Id) const;
};

KeyedDelayQueue<Id, int, std::chrono::steady_clock, Hash> queue;
