// Steps the wall clock by an hour either way. It runs under libfaketime, which reads the offset
// from the file that FAKETIME_TIMESTAMP_FILE names.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../support/threads.hpp"

#include <filesystem>
#include <fstream>

using namespace test;
using Wall = std::chrono::system_clock;

namespace {

void step(std::chrono::seconds by) {
    static std::chrono::seconds offset(0);
    char const* const file =
        std::getenv("FAKETIME_TIMESTAMP_FILE"); // NOLINT(concurrency-mt-unsafe)
    BOOST_REQUIRE(file != nullptr);
    auto const before = Wall::now();
    std::string const next = std::string(file) + ".next";
    std::ofstream(next) << std::showpos << (offset += by).count() << '\n';
    std::filesystem::rename(next, file);
    BOOST_REQUIRE(std::chrono::abs(Wall::now() - before - by) < 10min);
}

} // namespace

BOOST_AUTO_TEST_CASE(relative_delays_and_timeouts_are_unaffected) {
    for (auto const by : {1h, -1h}) {
        SteadyQueue queue;
        SteadyQueue empty;
        auto const end = Steady::now() + 200ms;
        queue.put({1, 200ms});
        auto take = blocked(queue, [&] { return queue.take() && Steady::now() >= end; });
        auto poll = blocked(empty, [&] { return !empty.poll(200ms) && Steady::now() >= end; });
        step(by);
        BOOST_TEST((take.get() && poll.get()));
    }
}

BOOST_AUTO_TEST_CASE(wall_deadlines_and_timeouts_follow_a_step_forward) {
    DelayQueue<Timed<int, Wall>> queue;
    SteadyQueue empty;
    auto const deadline = Wall::now() + 1h;
    queue.put({1, deadline});
    auto take = blockedTake(queue);
    auto poll = blocked(empty, [&] { return valueOf(empty.poll(deadline)); });
    step(1h);
    BOOST_TEST((take.get() == 1 && poll.get() == -1));
}

BOOST_AUTO_TEST_CASE(a_wall_deadline_is_not_early_after_a_step_back) {
    DelayQueue<Timed<int, Wall>> queue;
    queue.put({1, 200ms});
    auto take = blocked(queue, [&] { return queue.take().value().getDelay(); });
    step(-1h);
    bool const wentBeforeTheStep = queue.empty();
    std::this_thread::sleep_for(400ms);
    BOOST_TEST(queue.empty() == wentBeforeTheStep);
    step(1h);
    take.get();
}
