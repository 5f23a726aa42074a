// Fills a queue until a real cap on the address space refuses, and then goes on using it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../support/common.hpp"

#include <sys/resource.h>

#include <new>

using namespace test;

BOOST_AUTO_TEST_CASE(running_out_of_memory_leaves_a_working_queue) {
    rlimit const cap{256U << 20U, 256U << 20U};
    BOOST_REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);

    ManualQueue queue;
    int accepted = 0;
    try {
        for (;; ++accepted) queue.put({accepted, 0s});
    } catch (std::bad_alloc const&) { // NOLINT(bugprone-empty-catch): the only way out
    }
    int delivered = 0;
    while (valueOf(queue.poll()) == delivered) ++delivered;
    queue.shrinkToFit();

    BOOST_TEST(accepted > 1'000'000);
    BOOST_TEST(delivered == accepted);
    queue.put({1, 0s});
    BOOST_TEST(pollAll(queue) == Values{1});
}
