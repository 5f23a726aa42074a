// When the leader asks to be woken. No clock is read: each test says what the time is.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/common.hpp"

using namespace test;
using detail::atOnce;
using detail::Instant;
using detail::never;

namespace {

Instant const start(1h);

detail::Lead after(std::initializer_list<int> overshoots) {
    detail::Lead lead;
    for (int const overshoot : overshoots) lead.learn(overshoot * 1us);
    return lead;
}

// The last round was at `start`.
detail::Pace afterARound(Options const& options) {
    detail::Pace pace;
    pace.beginRoundIfTime(start, options);
    pace.endRound();
    return pace;
}

// The head is due so long after `start`, and another `gap` after that.
Instant aim(detail::Pace const& pace, nanoseconds due, nanoseconds gap = 1h,
            Options const& options = {}, nanoseconds lead = 60us) {
    auto const next = [&] { return deadlineAfter(start + due, gap); };
    return pace.runningFrom(start + due, next, start, lead, options);
}

// The same for an event loop, as a time after `start`.
nanoseconds loopWake(detail::Pace const& pace, nanoseconds due, nanoseconds gap,
                     Options const& options = {}) {
    auto const next = [&] { return deadlineAfter(start + due, gap); };
    return pace.loopWake(pace.defer({start + due}), next, options) - start;
}

} // namespace

BOOST_AUTO_TEST_CASE(the_lead_is_the_least_of_the_last_eight_overshoots) {
    BOOST_CHECK(after({}).get() == 0us);
    BOOST_CHECK(after({70}).get() == 70us);
    BOOST_CHECK(after({70, 60, 900, 65}).get() == 60us);
    BOOST_CHECK(after({5, 70, 70, 70, 70, 70, 70, 70}).get() == 5us);
    BOOST_CHECK(after({5, 70, 70, 70, 70, 70, 70, 70, 70}).get() == 70us);
}

BOOST_AUTO_TEST_CASE(the_lead_is_bounded_and_leaves_a_coarse_timer_alone) {
    BOOST_CHECK(after({150}).get() == 100us);
    BOOST_CHECK(after({-20}).get() == 0us);
    BOOST_CHECK(after({1000, 1020, 80, 1010}).get() == 0us);
}

BOOST_AUTO_TEST_CASE(a_lone_deadline_is_aimed_at) {
    for (nanoseconds const gap : {121'000ns, nanoseconds::max()})
        BOOST_CHECK(aim(afterARound({}), 61us, gap) == start + 61us);
}

BOOST_AUTO_TEST_CASE(deadlines_that_are_close_share_a_wake_up) {
    for (auto const gap : {-1us, 0us, 60us}) BOOST_CHECK(aim({}, 1ms, gap) == never);
    for (auto const gap : {61us, 120us}) BOOST_CHECK(aim({}, 1ms, gap) == start + 1ms + gap);
}

BOOST_AUTO_TEST_CASE(no_aim_is_taken_where_it_would_be_a_spin_or_the_timer_is_coarse) {
    BOOST_CHECK(aim({}, 60us) == never);
    BOOST_CHECK(aim({}, 1ms, 1h, {}, 0us) == never);
}

BOOST_AUTO_TEST_CASE(spin_applies_at_any_rate) {
    Options const options{.spin = 20us};
    BOOST_CHECK(aim(afterARound(options), 50us, 0us, options) == start + 30us);
    auto const next = [] { return never; };
    BOOST_CHECK(afterARound(options).runningFrom(never, next, start, 60us, options) == never);
}

BOOST_AUTO_TEST_CASE(an_event_loop_waits_for_a_second_deadline_only_if_that_is_close) {
    for (auto const gap : {0ns, 50'000ns}) BOOST_CHECK(loopWake({}, 1ms, gap) == 1050us);
    for (auto const gap : {50'001ns, nanoseconds::max()})
        BOOST_CHECK(loopWake({}, 1ms, gap) == 1ms);
}

BOOST_AUTO_TEST_CASE(an_event_loop_adds_nothing_to_spin_a_tolerance_or_a_recheck) {
    BOOST_CHECK(loopWake({}, 1ms, 0us, {.spin = 1us}) == 1ms);
    Options const tolerant{.tolerance = 2ms};
    BOOST_CHECK(loopWake(afterARound(tolerant), 1ms, 0us, tolerant) == 2ms);

    auto const notAsked = []() -> Instant { throw std::logic_error("there may be no head"); };
    for (detail::Alarm const head : {detail::Alarm{start + 1h, start}, {atOnce}, {never}})
        BOOST_CHECK(detail::Pace().loopWake(head, notAsked, {}) == head.wake);
}

BOOST_AUTO_TEST_CASE(without_a_tolerance_nothing_is_deferred) {
    BOOST_TEST(afterARound({}).defer({atOnce}).isNow());
    BOOST_CHECK(afterARound({}).defer({start + 1ns}).wake == start + 1ns);
}

BOOST_AUTO_TEST_CASE(a_tolerance_keeps_rounds_apart) {
    Options const options{.tolerance = 1ms};
    detail::Pace pace = afterARound(options);
    for (Instant const due : {atOnce, start + 1ns, start + 1ms})
        BOOST_CHECK(pace.defer({due}).wake == start + 1ms);
    BOOST_CHECK(aim(pace, 1ms, 1h, options) == never);
    BOOST_CHECK(pace.defer({start + 2ms}).wake == start + 2ms);
    BOOST_CHECK(aim(pace, 2ms, 1h, options) == start + 2ms);

    pace.beginRoundIfTime(start + 999us, options);
    BOOST_TEST(!pace.defer({atOnce}).isNow());
    pace.beginRoundIfTime(start + 1ms, options);
    BOOST_TEST(pace.defer({atOnce}).isNow());
}

BOOST_AUTO_TEST_CASE(a_sleep_ends_a_lead_before_its_aim_unless_a_timeout_is_sooner) {
    auto const plan = [](Instant runningFrom) {
        auto const [end, spinUntil] = detail::planSleep(start + 1ms, runningFrom, start, 60us);
        return std::pair(end, spinUntil);
    };
    BOOST_CHECK(plan(start + 1ms) == std::pair(start + 940us, start + 1ms));
    BOOST_CHECK(plan(start + 1120us) == std::pair(start + 1060us, start + 1ms));
    BOOST_CHECK(plan(start + 1121us) == std::pair(start + 1ms, atOnce));
    BOOST_CHECK(plan(never) == std::pair(start + 1ms, atOnce));
    BOOST_CHECK(plan(atOnce) == std::pair(atOnce, start + 1ms));
}

BOOST_AUTO_TEST_CASE(a_long_wait_stops_short_and_never_names_a_distant_time) {
    auto const end = [](Instant until) { return detail::planSleep(until, until, start, 0us).end; };
    BOOST_CHECK(end(start + 100ms) == start + 100ms);
    BOOST_CHECK(end(start + 16s) == start + 15s);
    BOOST_CHECK(end(never - 1ns) == start + 24h);
    BOOST_CHECK(end(never) == never);
}
