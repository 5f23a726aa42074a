// Two shared libraries with hidden visibility share the clock, the handles and the exception.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../support/threads.hpp"
#include "plugin.hpp"

using namespace test;

BOOST_AUTO_TEST_CASE(two_libraries_agree) {
    Plugin const first = firstPlugin();
    Plugin const second = secondPlugin();
    auto const queue = first.make();
    auto const other = second.make();
    first.make();
    BOOST_TEST((first.queuesMade() == 3U && second.queuesMade() == 3U));

    second.putForAnHour(*other);
    BOOST_TEST(!other->contains(first.putForAnHour(*queue)));

    auto take = blocked(*queue, [&] { return first.take(*queue); });
    second.advanceAnHour();
    BOOST_TEST(take.get());

    queue->close();
    BOOST_CHECK_THROW(second.putForAnHour(*queue), QueueClosed);
}
