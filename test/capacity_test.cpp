// Bounded queues and the producers that wait for them.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/threads.hpp"

#include <memory>

using namespace test;

BOOST_AUTO_TEST_CASE(a_removal_frees_exactly_one_place) {
    ManualQueue queue({.capacity = 3});
    Handle const first = queue.offer({1, 0s});
    BOOST_TEST((queue.offer({2, 0s}) && queue.offer({3, 0s})));
    BOOST_TEST(!queue.offer({4, 0s}));
    BOOST_TEST(queue.remainingCapacity() == 0U);
    queue.remove(first);
    BOOST_TEST(queue.remainingCapacity() == 1U);
    BOOST_TEST((queue.offer({5, 0s}) && !queue.offer({6, 0s})));
    BOOST_TEST(pollAll(queue) == (Values{2, 3, 5}));
}

BOOST_AUTO_TEST_CASE(a_refused_argument_is_left_as_it_was) {
    using Element = Timed<std::unique_ptr<int>, ManualClock>;
    DelayQueue<Element> queue({.capacity = 1});
    queue.put({nullptr, 0s});
    Element element(std::make_unique<int>(), 0s);
    // NOLINTBEGIN(bugprone-use-after-move)
    BOOST_TEST(!queue.offer(std::move(element)));
    BOOST_TEST(!queue.offerWithin(std::move(element), 1ms));
    queue.close();
    BOOST_CHECK_THROW(queue.put(std::move(element)), QueueClosed);
    BOOST_TEST((element.value != nullptr));
    // NOLINTEND(bugprone-use-after-move)
}

BOOST_AUTO_TEST_CASE(offer_within_waits_for_room_or_its_timeout) {
    ManualQueue queue({.capacity = 1});
    Item const item(1, 0s);
    BOOST_CHECK(queue.offerWithin(item, -1s));
    auto const start = Steady::now();
    BOOST_TEST(!queue.offerWithin(item, 5ms));
    BOOST_CHECK(Steady::now() - start >= 5ms);

    auto offer = blocked(queue, [&] { return queue.offerWithin({2, 0s}, 1h); });
    BOOST_TEST(valueOf(queue.poll()) == 1);
    BOOST_TEST(queue.contains(offer.get()));
}

BOOST_AUTO_TEST_CASE(every_way_of_freeing_k_places_releases_k_producers) {
    auto const check = [](auto freeThreePlaces) {
        SteadyQueue queue({.capacity = 3});
        Timed<int> const old(0, -1s);
        while (queue.offer(old)) {}
        std::vector<Call<Handle>> puts;
        for (int i = 0; i < 3; ++i)
            puts.push_back(blocked(queue, [&] { return queue.put({1, 1h}); }));
        freeThreePlaces(queue, old);
        for (auto& put : puts) BOOST_TEST(queue.contains(put.get()));
    };
    std::vector<Timed<int>> out;
    check([](auto& queue, auto&) { queue.clear(); });
    check([](auto& queue, auto&) { pollAll(queue); });
    check([&](auto& queue, auto&) { queue.drainTo(out); });
    check([&](auto& queue, auto&) { queue.removeAllTo(out); });
    check([](auto& queue, auto&) { queue.removeIf([](auto&) { return true; }); });
    check([](auto& queue, auto& old) {
        while (queue.remove(old)) {}
    });
    check([](auto& queue, auto&) {
        for (int i = 0; i < 3; ++i) (void)queue.takeLease();
    });
}
