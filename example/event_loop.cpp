// A blocking producer on one side of a queue, and a coroutine on an event loop on the other.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include <chrono>
#include <iostream>
#include <thread>

#ifdef BOOST_ASIO_HAS_CO_AWAIT

using namespace std::chrono_literals;
using namespace boost::delay_queue;
namespace asio = boost::asio;

// tag::consume[]
asio::awaitable<int> sumWhenDue(DelayQueue<Timed<int>>& queue) {
    int sum = 0;
    while (auto element = co_await asyncTake(queue, asio::use_awaitable)) // empty once drained
        sum += element->value;
    co_return sum;
}
// end::consume[]

int main() {
    DelayQueue<Timed<int>> queue({.capacity = 8});
    std::thread producer([&] {
        for (int i = 1; i <= 100; ++i) queue.put({i, 5ms});
        queue.close();
    });

    asio::io_context context;
    auto sum = asio::co_spawn(context, sumWhenDue(queue), asio::use_future);
    context.run();
    producer.join();

    int const total = sum.get();
    std::cout << "1 + ... + 100 = " << total << '\n';
    return total == 5050 ? 0 : 1;
}

#else

int main() { std::cout << "Skipped: this Asio has no coroutines on this compiler.\n"; }

#endif
