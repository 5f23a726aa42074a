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

BOOST_AUTO_TEST_CASE(only_a_sparse_wake_up_is_aimed_early) {
    detail::Pace const pace = afterARound({});
    BOOST_CHECK(detail::Pace().runningFrom(start + 300us, start, {}) == start + 300us);
    BOOST_CHECK(pace.runningFrom(start + 400us, start, {}) == start + 400us);
    BOOST_CHECK(pace.runningFrom(start + 399us, start, {}) == never);
    BOOST_CHECK(pace.runningFrom(start + 1s + 150us, start + 1s, {}) == never); // mostly a spin
    BOOST_CHECK(pace.runningFrom(never, start, {}) == never);
}

BOOST_AUTO_TEST_CASE(a_gap_in_a_dense_stream_is_not_sparse_but_a_quiet_spell_is) {
    for (auto const gap : {200us, 400us}) {
        detail::Pace pace;
        for (int left = 100; left >= 0; --left) {
            pace.beginRoundIfTime(start - left * gap, {});
            pace.endRound();
        }
        BOOST_TEST((pace.runningFrom(start + 1ms, start, {}) == never) == (gap == 200us));
        BOOST_CHECK(pace.runningFrom(start + 7ms, start, {}) == start + 7ms);
    }
}

BOOST_AUTO_TEST_CASE(spin_applies_at_any_rate) {
    Options const options{.spin = 20us};
    BOOST_CHECK(afterARound(options).runningFrom(start + 50us, start, options) == start + 30us);
    BOOST_CHECK(afterARound(options).runningFrom(never, start, options) == never);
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
    BOOST_CHECK(pace.runningFrom(start + 1ms, start, options) == never);
    BOOST_CHECK(pace.defer({start + 2ms}).wake == start + 2ms);
    BOOST_CHECK(pace.runningFrom(start + 2ms, start, options) == start + 2ms);

    pace.beginRoundIfTime(start + 999us, options);
    BOOST_TEST(!pace.defer({atOnce}).isNow());
    pace.beginRoundIfTime(start + 1ms, options);
    BOOST_TEST(pace.defer({atOnce}).isNow());
}

BOOST_AUTO_TEST_CASE(a_long_wait_stops_short_and_never_names_a_distant_time) {
    BOOST_CHECK(detail::endOfOneSleep(start + 100ms, start) == start + 100ms);
    BOOST_CHECK(detail::endOfOneSleep(start + 16s, start) == start + 15s);
    BOOST_CHECK(detail::endOfOneSleep(never - 1ns, start) == start + 24h);
}
