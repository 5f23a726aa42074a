// A token that makes a timer, as cancel_after does, would put it on threads that nobody asked for.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

// The error must mention: needs an executor as the first argument

#include <boost/delay_queue/asio.hpp>

using namespace boost::delay_queue;

// It stands for cancel_after, which Boost has only from 1.86.
struct WithTimer {};

template <class Signature>
struct boost::asio::async_result<WithTimer, Signature> {
    using return_type = void;
    static void initiate(auto initiation, WithTimer /*token*/) { (void)initiation.get_executor(); }
};

void f(DelayQueue<Timed<int>>& queue) { asyncTake(queue, WithTimer()); }
