// Element types for the tests.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_ELEMENTS_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_ELEMENTS_HPP

#include "common.hpp"

#include <functional>
#include <memory>
#include <utility>

namespace test {

// A user's own Delayed type.
template <class Clock = ManualClock>
struct Job {
    Job(int id, nanoseconds delay) : value(id), deadline(deadlineAfter(Clock::now(), delay)) {}

    [[nodiscard]] nanoseconds getDelay() const { return detail::timeUntil(deadline, Clock::now()); }
    bool operator<(Job const& other) const { return deadline < other.deadline; }
    bool operator==(Job const&) const = default;

    int value;
    Clock::time_point deadline;
};

// An element whose getDelay() is whatever the test says.
struct Scripted {
    [[nodiscard]] nanoseconds getDelay() const { return delay(); }
    bool operator<(Scripted const& other) const { return value < other.value; }

    int value;
    std::function<nanoseconds()> delay;
};

// Calls `f` when the last copy of the result is destroyed.
template <class F>
std::shared_ptr<void> onDestruction(F f) {
    return {nullptr, [f = std::move(f)](void*) { f(); }};
}

} // namespace test

#endif
