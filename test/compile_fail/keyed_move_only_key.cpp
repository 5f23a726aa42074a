// The queue keeps a copy of a key.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: CopyableKey

#include <boost/delay_queue/keyed.hpp>

using namespace boost::delay_queue;

KeyedDelayQueue<std::unique_ptr<int>> queue;
