// offerAll() does not move from a range that the caller keeps.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: RangeOf

#include <boost/delay_queue.hpp>

using namespace boost::delay_queue;

using Element = Timed<std::unique_ptr<int>>;

void f(DelayQueue<Element>& queue, std::vector<Element>& elements) { queue.offerAll(elements); }
