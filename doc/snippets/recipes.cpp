// The recipes that have no example of their own.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <thread>
#include <vector>

using namespace boost::delay_queue;
using namespace std::chrono_literals;

namespace {

// tag::backoff[]
// Doubles up to a cap. The jitter keeps jobs that failed together from retrying together.
std::chrono::duration<double> backoff(int failures, std::mt19937& random) {
    auto const limit = std::min<std::chrono::duration<double>>(100ms * std::exp2(failures), 1min);
    return limit * std::uniform_real_distribution(0.5, 1.0)(random);
}
// end::backoff[]

bool backoffIsCapped() {
    std::mt19937 random(1);
    return backoff(0, random) <= 100ms && backoff(5000, random) <= 1min &&
           backoff(5000, random) >= 30s;
}

bool stopsAtOnce() {
    DelayQueue<Timed<int>> queue;
    queue.put({1, 1h});
    // tag::stop[]
    queue.close();
    std::vector<Timed<int>> unfinished;
    queue.removeAllTo(unfinished); // in order, due or not
    // end::stop[]
    return unfinished.size() == 1 && !queue.take();
}

bool schedulerRunsInOrder() {
    std::vector<int> order;
    // tag::scheduler[]
    DelayQueue<Timed<std::function<void()>>> tasks;
    std::thread worker([&] {
        while (auto task = tasks.take()) task->value();
    });

    auto const now = std::chrono::steady_clock::now();
    tasks.put({[&] { order.push_back(1); }, now + 10ms});
    tasks.put({[&] { order.push_back(2); }, now + 20ms});
    tasks.close();
    worker.join();
    // end::scheduler[]
    return order == std::vector{1, 2};
}

// tag::manual-clock[]
bool expiresAfterExactlyADay() {
    DelayQueue<Timed<int, ManualClock>> queue;
    queue.put({42, 24h});

    ManualClock::advance(24h - 1ns);
    if (queue.poll()) return false;

    ManualClock::advance(1ns); // this also wakes any blocked take()
    return queue.poll().has_value();
}
// end::manual-clock[]

} // namespace

int main() {
    return backoffIsCapped() && stopsAtOnce() && schedulerRunsInOrder() && expiresAfterExactlyADay()
               ? 0
               : 1;
}
