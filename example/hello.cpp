// A type of your own in a DelayQueue: offer, poll and take.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue.hpp>

#include <chrono>
#include <print>
#include <string>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// tag::type[]
struct Reminder {
    std::string text;
    Clock::time_point due;

    Clock::duration getDelay() const { return due - Clock::now(); }
    bool operator<(Reminder const& other) const { return due < other.due; }
};
// end::type[]

int main() {
    // tag::use[]
    boost::delay_queue::DelayQueue<Reminder> queue;
    auto const now = Clock::now();
    queue.put({"next year", now + 365 * 24h});
    queue.put({"world", now + 100ms});
    queue.put({"hello", now});

    auto const first = queue.poll();  // "hello" is due already
    auto const second = queue.take(); // waits 100 ms for "world"
    auto const third = queue.poll();  // empty: nothing else is due
    // end::use[]

    std::string const said = first.value().text + ", " + second.value().text;
    std::println("{}", said);
    return said == "hello, world" && !third && Clock::now() >= now + 100ms ? 0 : 1;
}
