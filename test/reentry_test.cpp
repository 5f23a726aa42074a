// Code that runs under the lock and calls the queue trips an assertion instead of hanging.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#define BOOST_ENABLE_ASSERT_HANDLER

#include "support/common.hpp"

using namespace test;

void boost::assertion_failed(char const* text, char const* /*function*/, char const* /*file*/,
                             long /*line*/) {
    throw std::logic_error(text);
}

void boost::assertion_failed_msg(char const* /*text*/, char const* message, char const* function,
                                 char const* file, long line) {
    assertion_failed(message, function, file, line);
}

BOOST_AUTO_TEST_CASE(a_callback_that_calls_the_queue_is_caught) {
    ManualQueue queue;
    Handle const handle = queue.offer({1, 0s});
    auto const reenter = [&](Item const& /*item*/) { return queue.empty(); };
    BOOST_CHECK_EXCEPTION(queue.forEach(reenter), std::logic_error,
                          mentions("must not call the queue"));
    BOOST_CHECK_THROW(queue.removeIf(reenter), std::logic_error);
    BOOST_CHECK_THROW(queue.update(handle, reenter), std::logic_error);
    BOOST_TEST(pollAll(queue) == Values{1});
}
