// Leases: delivery with the right to retry.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"
#include "support/threads.hpp"

#include <algorithm>
#include <atomic>

using namespace test;

static_assert(std::is_nothrow_move_constructible_v<ManualQueue::Lease>);
static_assert(!std::is_copy_constructible_v<ManualQueue::Lease>);

BOOST_AUTO_TEST_CASE(a_lease_counts_against_the_capacity_but_not_in_the_size) {
    ManualQueue queue({.capacity = 1});
    Handle const handle = queue.put({1, 0s});
    {
        auto const lease = queue.takeLease();
        BOOST_TEST(lease->value == 1);
        BOOST_TEST((queue.empty() && !queue.contains(handle) && !queue.contains(*lease)));
        queue.clear();
        queue.shrinkToFit();
        BOOST_TEST(queue.remainingCapacity() == 0U);
        BOOST_TEST(!queue.offer({2, 0s}));
        BOOST_TEST(lease->value == 1);
    }
    BOOST_TEST(queue.remainingCapacity() == 1U);
}

BOOST_AUTO_TEST_CASE(retry_works_on_a_full_closed_queue_and_keeps_the_handle) {
    ManualQueue queue({.capacity = 1});
    Handle const handle = queue.put({1, 0s});
    queue.close();
    auto lease = queue.takeLease();
    BOOST_TEST(!queue.isDrained());
    BOOST_CHECK(lease.handle() == handle);
    BOOST_CHECK(lease.retry(1s) == handle);
    BOOST_TEST((!lease && !lease.handle() && queue.contains(handle)));
    BOOST_CHECK(queue.nextDelay() == 1s);

    ManualClock::advance(1s);
    queue.takeLease().retry(ManualClock::now() + 2s);
    BOOST_CHECK(queue.nextDelay() == 2s);
}

BOOST_AUTO_TEST_CASE(any_element_can_be_changed_and_retried) {
    DelayQueue<Job<>> queue;
    queue.put({1, -2s});
    queue.put({2, -1s});
    auto lease = queue.takeLease();
    *lease = Job(3, 0s);
    lease.retry();
    BOOST_TEST(pollAll(queue) == (Values{2, 3}));
}

BOOST_AUTO_TEST_CASE(a_refused_retry_keeps_the_lease) {
    ManualQueue queue;
    queue.put({1, 0s});
    auto lease = queue.takeLease();
    BOOST_CHECK_THROW(lease.retry(notANumber), std::invalid_argument);
    BOOST_TEST(valueOf(lease) == 1);
    lease.retry();
    BOOST_CHECK_EXCEPTION(lease.retry(1s), std::invalid_argument, mentions("empty lease"));
    BOOST_TEST(pollAll(queue) == Values{1});
}

BOOST_AUTO_TEST_CASE(assignment_ends_the_lease_that_it_replaces) {
    ManualQueue queue({.capacity = 2});
    queue.put({1, 0s});
    queue.put({2, 0s});
    auto first = queue.takeLease();
    auto second = queue.takeLease();
    first = std::move(second);
    BOOST_TEST(queue.remainingCapacity() == 1U);
    first.retry();
    BOOST_TEST(pollAll(queue) == Values{2});
}

BOOST_AUTO_TEST_CASE(consumers_of_a_closed_queue_wait_for_the_last_lease) {
    SteadyQueue queue;
    queue.put({1, 0s});
    queue.close();
    auto lease = queue.takeLease();
    auto retaker = blocked(queue, [&] { return queue.takeLease(); });
    lease.retry(0s);
    lease = retaker.get();
    BOOST_TEST(valueOf(lease) == 1);

    auto take = blockedTake(queue);
    BOOST_TEST(!take.hasReturned());
    lease = {};
    BOOST_TEST(take.get() == -1);
}

BOOST_AUTO_TEST_CASE(workers_retry_through_a_small_queue_that_is_closed_under_them) {
    struct Work {
        std::size_t id;
        std::size_t failuresLeft;
    };
    DelayQueue<Timed<Work>> queue({.capacity = 16});
    std::vector<std::atomic<int>> finished(2000);
    auto const work = [&] {
        while (auto lease = queue.takeLease()) {
            if (lease->value.failuresLeft-- > 0)
                lease.retry(20us);
            else
                ++finished[lease->value.id];
        }
    };
    {
        std::array const workers{Call(work), Call(work), Call(work), Call(work)};
        for (std::size_t id = 0; id < finished.size(); ++id) queue.put({Work{id, id % 5}, 0s});
        queue.close();
    }
    BOOST_TEST(std::count(finished.begin(), finished.end(), 1) == 2000);
}
