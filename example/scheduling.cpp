// A one-shot, a fixed-rate and a fixed-delay task side by side, printed as a timeline.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "scheduler/scheduler.hpp"

#include <boost/thread/latch.hpp>

#include <chrono>
#include <print>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Starts = std::vector<Clock::duration>;

constexpr auto column = 10ms;
constexpr auto runTime = 40ms;

// Prints one row, and returns whether run n started no sooner than first + n * spacing.
bool show(char const* label, Starts const& starts, Clock::duration first, Clock::duration spacing) {
    std::string row;
    bool neverEarly = true;
    for (auto const start : starts) {
        row.resize(static_cast<std::size_t>(start / column), '.');
        row.append(runTime / column, '#');
        neverEarly = neverEarly && start >= first;
        first += spacing;
    }
    std::println("{:19}{}", label, row);
    return neverEarly && !starts.empty();
}

int main() {
    Starts once;
    Starts rate;
    Starts delay;
    boost::latch fourRunsEach(2);
    auto const origin = Clock::now();
    auto const recordIn = [&](Starts& starts) {
        return [&] {
            starts.push_back(Clock::now() - origin);
            std::this_thread::sleep_for(runTime);
            if (starts.size() == 4) fourRunsEach.count_down();
        };
    };

    // tag::schedule[]
    example::Scheduler scheduler(3);
    scheduler.schedule(recordIn(once), 250ms);
    scheduler.scheduleAtFixedRate(recordIn(rate), 50ms, 100ms);
    scheduler.scheduleWithFixedDelay(recordIn(delay), 50ms, 100ms);
    // end::schedule[]

    fourRunsEach.wait();
    scheduler.shutdown();
    if (!scheduler.awaitTermination(1min)) return 1;

    std::println("Each column is 10 ms, and each run takes 40 ms.");
    bool ok = show("once at 250 ms", once, 250ms, 0ms);
    ok = show("fixed rate 100 ms", rate, 50ms, 100ms) && ok;
    ok = show("fixed delay 100 ms", delay, 50ms, 100ms + runTime) && ok;
    return ok ? 0 : 1;
}
