// Unpaid orders expire. One thread takes each order as it falls due and hands it to a thread pool,
// so slow work never delays the next. Paying removes the order first.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <utility> // Asio 1.74 uses it without including it

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/delay_queue.hpp>

#include <chrono>
#include <mutex>
#include <print>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using namespace boost::delay_queue;

int main() {
    std::mutex mutex;
    std::set<int> expired;
    std::set<int> failed;
    auto const expire = [&](int order) {
        if (order == 3) throw std::runtime_error("the database is busy");
        std::lock_guard const lock(mutex);
        expired.insert(order);
        std::println("order {} expired", order);
    };
    auto const recordFailure = [&](int order) {
        std::lock_guard const lock(mutex);
        failed.insert(order);
        std::println("order {} could not be expired, and needs attention", order);
    };

    // tag::dispatch[]
    DelayQueue<Timed<int>> unpaid;
    boost::asio::thread_pool pool(2);
    std::thread dispatcher([&] {
        while (auto const order = unpaid.take())
            boost::asio::post(pool, [&, id = order->value] {
                try {
                    expire(id);
                } catch (...) {
                    recordFailure(id);
                }
            });
    });

    std::vector<Handle> timeouts;
    for (int const order : {1, 2, 3, 4}) timeouts.push_back(unpaid.put({order, 200ms}));

    // Either remove() gets the order or the dispatcher does, never both.
    bool const paidInTime = unpaid.remove(timeouts[1]).has_value();
    // end::dispatch[]

    unpaid.close();
    dispatcher.join();
    pool.join();

    std::println("order 2 was paid{}", paidInTime ? "" : " too late");
    std::set const expected = paidInTime ? std::set{1, 4} : std::set{1, 2, 4};
    return expired == expected && failed == std::set{3} ? 0 : 1;
}
