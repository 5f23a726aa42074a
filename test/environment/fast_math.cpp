// Built with -ffast-math, under which the compiler assumes that no number is NaN.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../support/common.hpp"

#include <tuple>

using namespace test;

namespace {

template <class Rep>
struct FloatingClock {
    using duration = std::chrono::duration<Rep>;
    using time_point = std::chrono::time_point<FloatingClock, duration>;
    static time_point now() { return {}; }
};

// Read at run time, as from a file of settings.
template <class Rep>
std::chrono::duration<Rep> parsed(char const* text) {
    return std::chrono::duration<Rep>(static_cast<Rep>(std::stod(text)));
}

using Reps = std::tuple<float, double, long double>;

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(a_time_that_is_not_a_number_is_refused, Rep, Reps) {
    for (char const* const text : {"nan", "-nan"}) {
        auto const time = parsed<Rep>(text);
        ManualQueue queue;
        Handle const handle = queue.put({1, 0s});
        BOOST_CHECK_THROW(queue.put({2, time}), std::invalid_argument);
        BOOST_CHECK_THROW(queue.reschedule(handle, time), std::invalid_argument);
        BOOST_CHECK_THROW(valueOf(queue.poll(time)), std::invalid_argument);
        BOOST_CHECK_THROW(ManualClock::advance(time), std::invalid_argument);
        BOOST_TEST(pollAll(queue) == Values{1});
    }
}

BOOST_AUTO_TEST_CASE(a_deadline_that_is_not_a_number_is_refused) {
    using Clock = FloatingClock<double>;
    DelayQueue<Timed<int, Clock>> queue;
    Timed<int, Clock> element(1, 0s);
    element.deadline = Clock::time_point(parsed<double>("nan"));
    BOOST_CHECK_THROW(queue.put(element), std::invalid_argument);
    BOOST_TEST(queue.empty());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(infinity_is_still_never, Rep, Reps) {
    BOOST_TEST((toNanoseconds(parsed<Rep>("inf")) == nanoseconds::max()));
    BOOST_TEST((toNanoseconds(parsed<Rep>("-inf")) == nanoseconds::min()));
    BOOST_TEST((toNanoseconds(parsed<Rep>("1.5")) == 1500ms));
}
