// A fixture that runs the example scheduler on the manual clock.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_SCHEDULER_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_SCHEDULER_HPP

#include "../../example/scheduler/scheduler.hpp"
#include "elements.hpp"
#include "threads.hpp"

#include <atomic>
#include <sstream>

namespace test {

using example::Missed;
using example::TaskCancelled;
using example::TaskState;
using Scheduler = example::Scheduler<ManualClock>;
using Future = example::ScheduledFuture<void>;

struct Simulation {
    // A task that notes the second in which it starts.
    auto taskThatTakes(nanoseconds time) {
        return [this, time] {
            starts.push_back(static_cast<int>((ManualClock::now() - start) / 1s));
            ManualClock::advance(time);
        };
    }

    ManualClock::time_point start = ManualClock::now();
    Values starts;
    int errors = 0;
    bool goOn = true;
    Scheduler scheduler{0, [this](std::exception_ptr const&) { return ++errors, goOn; }};
};

} // namespace test

#endif
