// What every test program uses.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_COMMON_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_COMMON_HPP

#include <boost/delay_queue.hpp>
#include <boost/test/unit_test.hpp>

#include <chrono>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace test {

using namespace boost::delay_queue;
using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using Steady = std::chrono::steady_clock;

using Item = Timed<int, ManualClock>;
using ManualQueue = DelayQueue<Item>;
using SteadyQueue = DelayQueue<Timed<int>>;
using Values = std::vector<int>;

inline constexpr std::chrono::duration<double> notANumber(std::numeric_limits<double>::quiet_NaN());

// The values of the due elements, which are taken.
template <class Queue>
Values pollAll(Queue& queue) {
    Values values;
    while (auto const element = queue.poll()) values.push_back(detail::subject(*element).value);
    return values;
}

// The value of a delivered element, or -1 if there is none.
template <class Result>
int valueOf(Result const& result) {
    return result ? detail::subject(*result).value : -1;
}

// For BOOST_CHECK_EXCEPTION.
inline auto mentions(std::string_view cause) {
    return [cause](std::exception const& error) {
        return std::string_view(error.what()).contains(cause);
    };
}

// The size of a long test, which the environment variable `name` can change.
inline long long knob(char const* name, long long otherwise) {
    char const* const text = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing sets any
    return text != nullptr ? std::stoll(text) : otherwise;
}

// How long to wait for something that should be prompt. Only a failing test waits this long.
inline auto const patience = knob("DELAY_QUEUE_PATIENCE_SECONDS", 60) * 1s;

} // namespace test

#endif
