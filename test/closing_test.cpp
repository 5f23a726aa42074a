// Closing a queue, and destroying it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/threads.hpp"

#include <array>
#include <memory>

using namespace test;

BOOST_AUTO_TEST_CASE(a_closed_queue_refuses_new_elements) {
    ManualQueue queue;
    queue.close();
    queue.close();
    Item const item(1, 0s);
    BOOST_TEST((!queue.offer(item) && !queue.offerWithin(item, 1h)));
    BOOST_TEST(queue.offerAll(std::array{item}) == 0U);
    BOOST_CHECK_EXCEPTION(queue.put(item), QueueClosed, mentions("closed"));
    BOOST_TEST((queue.isClosed() && queue.isDrained()));
}

BOOST_AUTO_TEST_CASE(a_consumer_that_comes_after_the_close_does_not_wait) {
    ManualQueue queue;
    queue.close();
    BOOST_TEST((!queue.take() && !queue.poll(1h) && !queue.takeLease()));
}

BOOST_AUTO_TEST_CASE(what_is_queued_is_still_delivered_on_time) {
    ManualQueue queue;
    Handle const handle = queue.offer({1, 1h});
    queue.close();
    auto take = blockedTake(queue);
    BOOST_TEST(queue.reschedule(handle, 1s));
    BOOST_TEST((!take.hasReturned() && !queue.isDrained()));
    ManualClock::advance(1s);
    BOOST_TEST(take.get() == 1);
    BOOST_TEST(queue.isDrained());
}

BOOST_AUTO_TEST_CASE(closing_releases_every_producer) {
    ManualQueue queue({.capacity = 1});
    queue.put({1, 0s});
    auto put = blocked(queue, [&] { return queue.put({2, 0s}); });
    auto offer = blocked(queue, [&] { return queue.offerWithin({3, 0s}, 1h); });
    queue.close();
    BOOST_CHECK_THROW(put.get(), QueueClosed);
    BOOST_TEST(!offer.get());
}

BOOST_AUTO_TEST_CASE(whichever_call_drains_the_queue_releases_every_consumer) {
    Timed<int> const item(1, 1h);
    auto const check = [&](auto drain) {
        SteadyQueue queue;
        Handle const handle = queue.offer(item);
        std::array takes{blockedTake(queue), blockedTake(queue), blockedTake(queue)};
        queue.close();
        drain(queue, handle);
        for (auto& take : takes) BOOST_TEST(take.get() == -1);
    };
    std::vector<Timed<int>> out;
    check([](auto& queue, Handle handle) { queue.remove(handle); });
    check([&](auto& queue, Handle) { queue.remove(item); });
    check([](auto& queue, Handle) { queue.removeIf([](auto&) { return true; }); });
    check([&](auto& queue, Handle) { queue.removeAllTo(out); });
    check([](auto& queue, Handle) { queue.clear(); });
}

BOOST_AUTO_TEST_CASE(a_queue_may_be_destroyed_as_soon_as_an_offer_or_a_close_is_seen) {
    for (int i = 0; i < 400; ++i) {
        auto queue = std::make_unique<SteadyQueue>();
        bool const closes = i % 2 == 0;
        Call const other([closes, &shared = *queue] {
            if (closes)
                shared.close();
            else
                shared.put({1, 0s});
        });
        BOOST_TEST(queue->take().has_value() != closes);
        queue.reset();
    }
}
