// The README's program on Boost.Thread's queue, for ./run compile-time.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/thread/concurrent_queues/sync_timed_queue.hpp>
#include <iostream>

int main() {
    boost::sync_timed_queue<std::string> queue;
    queue.push("later", boost::chrono::milliseconds(200));
    queue.push("sooner", boost::chrono::milliseconds(100));
    queue.close();
    for (std::string element; queue.wait_pull(element) == boost::queue_op_status::success;)
        std::cout << element << '\n';
}
