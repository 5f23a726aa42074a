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

BOOST_AUTO_TEST_CASE(poll_lease_waits_no_longer_than_it_is_told) {
    ManualQueue queue;
    queue.put({1, 1s});
    BOOST_TEST((!queue.pollLease() && !queue.pollLease(1ms)));
    BOOST_CHECK_THROW((void)queue.pollLease(notANumber), std::invalid_argument);
    auto waiting = blocked(queue, [&] { return queue.pollLease(1h); });
    ManualClock::advance(1s);
    waiting.get().retry();
    BOOST_TEST(valueOf(queue.pollLease()) == 1);
}

BOOST_AUTO_TEST_CASE(a_handle_outlives_retries_but_finds_nothing_during_a_lease) {
    ManualQueue queue;
    Handle const handle = queue.put({1, 0s});
    for (int i = 0; i < 3; ++i) {
        auto lease = queue.takeLease();
        BOOST_TEST((!queue.remove(handle) && !queue.reschedule(handle, 1h)));
        lease.retry();
    }
    BOOST_TEST(valueOf(queue.remove(handle)) == 1);
}

BOOST_AUTO_TEST_CASE(cancel_destroys_a_queued_element_outside_the_lock) {
    DelayQueue<Timed<std::shared_ptr<void>>> queue;
    Handle handle;
    std::optional<bool> cancelledAgain;
    handle = queue.put({onDestruction([&] { cancelledAgain = queue.cancel(handle); }), 1h});
    BOOST_TEST(queue.cancel(handle));
    BOOST_CHECK(cancelledAgain == false);
    BOOST_TEST((queue.empty() && !queue.cancel(handle) && !queue.cancel({})));
}

BOOST_AUTO_TEST_CASE(cancel_leaves_the_worker_alone_and_refuses_its_retry) {
    ManualQueue queue({.capacity = 1});
    Handle const handle = queue.put({1, 0s});
    auto lease = queue.takeLease();
    Item const before = *lease;
    BOOST_TEST(!lease.isCancelled());
    BOOST_TEST((queue.cancel(handle) && !queue.cancel(handle) && lease.isCancelled()));
    BOOST_TEST((!lease.retry() && !lease.retry(1s)));
    BOOST_CHECK(*lease == before);
    BOOST_TEST((queue.empty() && queue.remainingCapacity() == 0));

    lease.reset();
    BOOST_TEST((!lease && !lease.isCancelled()));
    queue.put({2, 0s}); // in the same slot
    lease = queue.takeLease();
    BOOST_TEST((!queue.cancel(handle) && !lease.isCancelled()));
}

BOOST_AUTO_TEST_CASE(a_worker_that_resets_its_lease_does_not_wait_for_itself) {
    ManualQueue queue;
    queue.put({1, 0s});
    queue.close();
    Call worker([&] {
        int count = 0;
        for (ManualQueue::Lease lease; (lease = queue.takeLease()); lease.reset()) ++count;
        return count;
    });
    BOOST_TEST(worker.get() == 1);
}

BOOST_AUTO_TEST_CASE(stats_are_of_one_moment) {
    ManualQueue queue;
    BOOST_CHECK(queue.stats() == ManualQueue::Stats());
    for (int const seconds : {-2, -1, 5}) queue.put({seconds, seconds * 1s});
    auto const lease = queue.takeLease();
    BOOST_CHECK(queue.stats() == (ManualQueue::Stats{2, 1, -1s}));
}
