// Closing a queue, and destroying it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"
#include "support/threads.hpp"

#include <array>
#include <atomic>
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

BOOST_AUTO_TEST_CASE(a_halt_releases_everybody_and_delivers_nothing_more) {
    ManualQueue queue({.capacity = 1});
    queue.put({1, 1s});
    std::array takes{blockedTake(queue), blockedTake(queue)};
    auto put = blocked(queue, [&] { return queue.put({2, 0s}); });
    queue.halt();
    for (auto& take : takes) BOOST_TEST(take.get() == -1);
    BOOST_CHECK_THROW(put.get(), QueueClosed);

    ManualClock::advance(1s);
    queue.close();
    std::vector<Item> out;
    BOOST_TEST((!queue.take() && !queue.poll() && !queue.takeLease() && !queue.pollLease(1h)));
    BOOST_TEST(queue.drainTo(out) == 0U);
    BOOST_TEST((queue.isHalted() && queue.isClosed() && !queue.isDrained()));
    BOOST_TEST(queue.awaitIdle(0s));
    BOOST_TEST(queue.removeAllTo(out) == 1U);
    BOOST_TEST(queue.isDrained());
}

BOOST_AUTO_TEST_CASE(a_halt_keeps_what_workers_retry) {
    ManualQueue queue;
    queue.put({1, 0s});
    auto lease = queue.takeLease();
    auto finished = blocked(queue, [&] { return queue.awaitFinished(1h); });
    queue.halt();
    BOOST_TEST(!finished.hasReturned());
    BOOST_CHECK(lease.retry());
    BOOST_TEST(!finished.get());
    BOOST_TEST(queue.size() == 1U);
}

BOOST_AUTO_TEST_CASE(the_two_waits_tell_due_and_leased_from_merely_queued) {
    ManualQueue queue;
    BOOST_TEST((queue.awaitFinished(0s) && queue.awaitIdle(-1s)));
    queue.put({1, 1s});
    BOOST_TEST((!queue.awaitFinished(1ms) && queue.awaitIdle(0s)));
    ManualClock::advance(1s);
    BOOST_TEST(!queue.awaitIdle(1ms));
    auto lease = queue.takeLease();
    BOOST_TEST((!queue.awaitFinished(0s) && !queue.awaitIdle(0s)));

    auto timedOut =
        blocked(queue, [&, end = ManualClock::now() + 1s] { return queue.awaitIdle(end); });
    ManualClock::advance(1s);
    BOOST_TEST(!timedOut.get());
    std::array waits{blocked(queue, [&] { return queue.awaitFinished(1h); }),
                     blocked(queue, [&] { return queue.awaitIdle(1h); }),
                     blocked(queue, [&] { return queue.awaitFinished(1h); })};
    lease.reset();
    for (auto& wait : waits) BOOST_TEST(wait.get());
}

BOOST_AUTO_TEST_CASE(the_end_of_a_lease_wakes_a_lone_await_idle) {
    ManualQueue queue;
    queue.put({1, 0s});
    auto lease = queue.takeLease();
    auto idle = blocked(queue, [&] { return queue.awaitIdle(1h); });
    lease.reset();
    BOOST_TEST(idle.get());
}

BOOST_AUTO_TEST_CASE(await_idle_notices_a_clock_that_goes_back) {
    DelayQueue<Scripted> queue({.recheck = 1ms});
    std::atomic<nanoseconds> delay = 0ns;
    queue.put({1, [&] { return delay.load(); }});
    auto const awaitIdle = [&] { return queue.awaitIdle(1h); };
    std::array waits{blocked(queue, awaitIdle), blocked(queue, awaitIdle)};
    delay = 1h;
    for (auto& wait : waits) BOOST_TEST(wait.get());
}

BOOST_AUTO_TEST_CASE(a_stop_request_never_waits_for_get_delay) {
    for (int const nthCall : {1, 2, 3}) {
        DelayQueue<Scripted> queue;
        std::stop_source source;
        std::atomic<int> countdown = 0;
        auto const delay = [&] {
            if (--countdown == 0) Call([&] { source.request_stop(); }).get();
            return 0ns;
        };
        queue.put({1, delay});
        auto lease = queue.takeLease();
        auto const take = blocked(queue, [&] { (void)queue.take(source.get_token()); });
        auto idle = blocked(queue, [&] { return queue.awaitIdle(1h); });
        countdown = nthCall;
        lease.retry();
        queue.halt();
        BOOST_TEST(idle.get());
    }
}

BOOST_AUTO_TEST_CASE(a_stop_request_beats_the_two_waits) {
    ManualQueue queue;
    std::stop_source source;
    source.request_stop();
    BOOST_TEST(!queue.awaitFinished(1h, source.get_token()));
    BOOST_TEST(!queue.awaitIdle(1h, source.get_token()));
}

BOOST_AUTO_TEST_CASE(a_crawl_ends_when_its_last_job_has_added_no_more) {
    SteadyQueue queue;
    std::atomic<int> visited = 0;
    auto const work = [&] {
        while (auto const page = queue.takeLease()) {
            ++visited;
            for (int i = 0; i < 2 && page->value > 0; ++i) queue.put({page->value - 1, 10us});
        }
    };
    queue.put({8, 0s});
    std::array const workers{Call(work), Call(work), Call(work)};
    BOOST_TEST(queue.awaitFinished(patience));
    BOOST_TEST(visited == 511);
    queue.close();
}

BOOST_AUTO_TEST_CASE(advancing_and_awaiting_idleness_is_exact_with_real_workers) {
    ManualQueue queue;
    std::atomic<int> runs = 0;
    auto const work = [&] {
        while (auto lease = queue.takeLease()) ++runs, lease.retry(1s);
    };
    for (int id = 0; id < 5; ++id) queue.put({id, 1s});
    std::array const workers{Call(work), Call(work), Call(work)};
    for (int step = 1; step <= 100; ++step) {
        ManualClock::advance(1s);
        BOOST_TEST(queue.awaitIdle(patience));
        BOOST_TEST(runs == 5 * step);
    }
    queue.halt();
}
