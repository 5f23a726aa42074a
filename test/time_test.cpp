// Conversions of time: rounded up, saturated, and checked against unbounded arithmetic.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/common.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <cstdint>
#include <random>
#include <ratio>

using namespace test;
using std::chrono::duration;

namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<256, 256>>;

// A number of any magnitude, often at or beside a limit.
template <class Rep>
Rep anyCount(std::mt19937_64& random) {
    using Limits = std::numeric_limits<Rep>;
    switch (random() % 8) {
    case 0:
        return static_cast<Rep>(Limits::max() - static_cast<Rep>(random() % 3));
    case 1:
        return static_cast<Rep>(Limits::min() + static_cast<Rep>(random() % 3));
    default:
        return static_cast<Rep>(static_cast<std::int64_t>(random()) >> (random() % 64));
    }
}

template <class To, class From>
std::int64_t exactSum(To start, From delay) {
    Big const top = Big(delay.count()) * From::period::num * To::period::den;
    Big const bottom = Big(From::period::den) * To::period::num;
    Big sum = top / bottom;
    if (sum * bottom < top) ++sum;
    sum += start.count();
    return static_cast<std::int64_t>(std::clamp<Big>(sum, To::min().count(), To::max().count()));
}

template <class From>
void checkAgainstBigIntegers() {
    std::mt19937_64 random(sizeof(From) + From::period::den);
    for (int i = 0; i < 3000; ++i) {
        From const delay(anyCount<typename From::rep>(random));
        BOOST_REQUIRE_EQUAL(toNanoseconds(delay).count(), exactSum(0ns, delay));

        nanoseconds const fine(anyCount<std::int64_t>(random));
        BOOST_REQUIRE_EQUAL(
            deadlineAfter(Steady::time_point(fine), delay).time_since_epoch().count(),
            exactSum(fine, delay));

        using Coarse = duration<std::int32_t, std::ratio<60>>;
        Coarse const coarse(anyCount<std::int32_t>(random));
        std::chrono::time_point<Steady, Coarse> const start(coarse);
        BOOST_REQUIRE_EQUAL(deadlineAfter(start, delay).time_since_epoch().count(),
                            exactSum(coarse, delay));
    }
}

} // namespace

static_assert(Duration<nanoseconds> && Duration<boost::chrono::hours> && !Duration<int>);
static_assert(Timeout<Steady::time_point> && Timeout<duration<float>> && !Timeout<double>);

BOOST_AUTO_TEST_CASE(integer_conversions_are_exact) {
    checkAgainstBigIntegers<nanoseconds>();
    checkAgainstBigIntegers<std::chrono::hours>();
    checkAgainstBigIntegers<std::chrono::years>();
    checkAgainstBigIntegers<duration<std::uint64_t, std::nano>>();
    checkAgainstBigIntegers<duration<std::uint64_t, std::pico>>();
    checkAgainstBigIntegers<duration<std::int64_t, std::femto>>();
    checkAgainstBigIntegers<duration<std::int16_t, std::ratio<1, 3>>>();
    checkAgainstBigIntegers<duration<std::uint32_t, std::ratio<1001, 30000>>>();
    checkAgainstBigIntegers<boost::chrono::milliseconds>();
    checkAgainstBigIntegers<boost::chrono::minutes>();
}

BOOST_AUTO_TEST_CASE(floating_delays_round_up) {
    BOOST_TEST(toNanoseconds(duration<double, std::nano>(0.001)).count() == 1);
    BOOST_TEST(toNanoseconds(duration<double, std::nano>(-1.5)).count() == -1);
    BOOST_TEST(toNanoseconds(duration<float>(0.25F)).count() == 250'000'000);
    BOOST_TEST(toNanoseconds(boost::chrono::duration<double, boost::milli>(1.5)).count() ==
               1'500'000);
}

BOOST_AUTO_TEST_CASE(huge_and_infinite_delays_saturate) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    for (double const seconds : {1e10, 1e300, infinity}) {
        BOOST_CHECK(toNanoseconds(duration<double>(seconds)) == nanoseconds::max());
        BOOST_CHECK(toNanoseconds(duration<double>(-seconds)) == nanoseconds::min());
    }
    BOOST_CHECK(deadlineAfter(Steady::now(), std::chrono::hours::max()) ==
                Steady::time_point::max());
    BOOST_CHECK(deadlineAfter(Steady::now(), std::chrono::hours::min()) ==
                Steady::time_point::min());
}

BOOST_AUTO_TEST_CASE(a_floating_time_point_keeps_its_fraction) {
    std::chrono::time_point<Steady, duration<double>> const start(1s);
    BOOST_TEST(deadlineAfter(start, 500ms).time_since_epoch().count() == 1.5);
}

BOOST_AUTO_TEST_CASE(nan_is_refused) {
    BOOST_CHECK_EXCEPTION(toNanoseconds(notANumber), std::invalid_argument, mentions("NaN"));
    BOOST_CHECK_THROW(deadlineAfter(Steady::now(), notANumber), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(the_manual_clock_moves_only_forward_and_only_when_told) {
    auto const start = ManualClock::now();
    ManualClock::advance(boost::chrono::seconds(2));
    BOOST_CHECK_EXCEPTION(ManualClock::advance(-1ns), std::invalid_argument, mentions("go back"));
    BOOST_CHECK_THROW(ManualClock::advance(notANumber), std::invalid_argument);
    BOOST_CHECK(ManualClock::now() - start == 2s);
}
