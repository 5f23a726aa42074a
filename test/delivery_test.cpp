// Offering and delivery without waiting: what is due, and in which order.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"

#include <array>
#include <deque>
#include <list>
#include <numeric>
#include <span>
#include <tuple>

using namespace test;

using Elements = std::tuple<Item, Job<>>;

BOOST_AUTO_TEST_CASE_TEMPLATE(a_new_queue_is_empty_open_and_unbounded, E, Elements) {
    DelayQueue<E> queue;
    BOOST_TEST((queue.empty() && !queue.isClosed() && !queue.isDrained()));
    BOOST_TEST((!queue.poll() && !queue.peek() && !queue.nextDelay()));
    queue.put({1, 0s});
    BOOST_TEST(queue.capacity() == unbounded);
    BOOST_TEST(queue.remainingCapacity() == unbounded);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_element_is_due_at_its_deadline_and_not_before, E, Elements) {
    DelayQueue<E> queue;
    queue.put({1, 1s});
    ManualClock::advance(1s - 1ns);
    BOOST_TEST(!queue.poll());
    ManualClock::advance(1ns);
    BOOST_TEST(valueOf(queue.poll()) == 1);
    BOOST_TEST(!queue.poll());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_most_overdue_comes_first, E, Elements) {
    DelayQueue<E> queue;
    for (int const seconds : {3, -1, 5, 1, -2, 4}) queue.put({seconds, seconds * 1s});
    ManualClock::advance(3s);
    BOOST_TEST(pollAll(queue) == (Values{-2, -1, 1, 3}));
    BOOST_TEST(queue.size() == 2U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(equal_elements_come_in_the_order_offered, E, Elements) {
    for (std::size_t const count : {1000U, 10'000U}) {
        DelayQueue<E> queue;
        Values all(count);
        std::iota(all.begin(), all.end(), 0);
        for (int const id : all) queue.put({id, 0s});
        BOOST_TEST(pollAll(queue) == all);
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(observers_see_elements_that_are_not_due, E, Elements) {
    DelayQueue<E> queue;
    queue.put({2, 2s});
    queue.put({1, 1s});
    BOOST_TEST(valueOf(queue.peek()) == 1);
    BOOST_CHECK(queue.nextDelay() == 1s);
    ManualClock::advance(3s);
    BOOST_CHECK(queue.nextDelay() == -2s);
    BOOST_TEST(queue.size() == 2U);
}

BOOST_AUTO_TEST_CASE(the_epoch_and_the_minimum_are_due_and_the_maximum_never_is) {
    SteadyQueue queue;
    queue.put({4, std::chrono::hours::max()});
    queue.put({5, Steady::time_point::max()});
    queue.put({3, Steady::time_point()});
    queue.put({1, Steady::time_point::min()});
    queue.put({2, std::chrono::hours::min()});
    BOOST_CHECK(queue.nextDelay() == nanoseconds::min());
    BOOST_TEST(valueOf(queue.take()) == 1);
    BOOST_TEST(pollAll(queue) == (Values{2, 3}));
    BOOST_TEST(valueOf(queue.peek()) == 4);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(drain_to_appends_what_is_due_up_to_a_limit, E, Elements) {
    DelayQueue<E> queue;
    for (int const id : {3, 1, 9, 2}) queue.put({id, id * 1s});
    std::deque<E> out{E(0, 0s)};
    ManualClock::advance(5s);
    BOOST_TEST(queue.drainTo(out, 0) == 0U);
    BOOST_TEST(queue.drainTo(out, 2) == 2U);
    BOOST_TEST(queue.drainTo(out) == 1U);
    BOOST_TEST(queue.drainTo(out) == 0U);
    Values values;
    for (E const& element : out) values.push_back(element.value);
    BOOST_TEST(values == (Values{0, 1, 2, 3}));
    BOOST_TEST(queue.size() == 1U);
}

BOOST_AUTO_TEST_CASE(offer_all_moves_only_from_what_it_owns) {
    using Element = Timed<std::shared_ptr<int>, ManualClock>;
    DelayQueue<Element> queue;
    std::vector<Element> elements{{std::make_shared<int>(), 0s}};
    auto const& pointer = elements.front().value;

    BOOST_TEST(queue.offerAll(elements) == 1U);
    BOOST_TEST(queue.offerAll(std::span(elements)) == 1U);
    BOOST_TEST(pointer.use_count() == 3);
    auto const accepted = queue.offerAll(std::move(elements));
    BOOST_TEST(accepted == 1U);
    BOOST_TEST((queue.size() == 3U && !pointer));
}

BOOST_AUTO_TEST_CASE(offer_all_takes_the_prefix_that_fits_and_leaves_the_rest) {
    using Element = Timed<std::unique_ptr<int>, ManualClock>;
    DelayQueue<Element> queue({.capacity = 2});
    std::list<Element> elements;
    for (int i = 0; i < 3; ++i) elements.emplace_back(std::make_unique<int>(i), 0s);
    Element const& last = elements.back();
    auto const accepted = queue.offerAll(std::move(elements));
    BOOST_TEST(accepted == 2U);
    BOOST_TEST((last.value != nullptr));
}

BOOST_AUTO_TEST_CASE(offer_all_reads_no_further_than_it_can_accept) {
    struct Endless {
        using difference_type = std::ptrdiff_t;
        using value_type = Item;
        Item operator*() const { return {*steps, 0s}; }
        Endless& operator++() { return ++*steps, *this; }
        void operator++(int) { ++*this; }
        [[nodiscard]] Endless begin() const { return ++*steps, *this; }
        [[nodiscard]] static std::unreachable_sentinel_t end() { return {}; }
        int* steps;
    };
    ManualQueue queue({.capacity = 3});
    int steps = 0;
    BOOST_TEST(queue.offerAll(Endless{&steps}) == 3U);
    BOOST_TEST(queue.offerAll(Endless{&steps}) == 0U);
    BOOST_TEST(steps == 3);
    BOOST_TEST(pollAll(queue) == (Values{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(bad_options_are_named) {
    BOOST_CHECK_EXCEPTION(ManualQueue({.capacity = 0}), std::invalid_argument,
                          mentions("capacity"));
    BOOST_CHECK_EXCEPTION(ManualQueue({.spin = -1ns}), std::invalid_argument, mentions("spin"));
    BOOST_CHECK_EXCEPTION(ManualQueue({.recheck = 0s}), std::invalid_argument, mentions("recheck"));
}

BOOST_AUTO_TEST_CASE(a_nan_time_is_refused_and_changes_nothing) {
    ManualQueue queue;
    Handle const handle = queue.offer({1, 0s});
    BOOST_CHECK_THROW((void)queue.poll(notANumber), std::invalid_argument);
    BOOST_CHECK_THROW((void)queue.poll(Steady::time_point() + notANumber), std::invalid_argument);
    BOOST_CHECK_THROW((void)queue.offerWithin({2, 0s}, notANumber), std::invalid_argument);
    BOOST_CHECK_THROW(queue.reschedule(handle, notANumber), std::invalid_argument);
    BOOST_TEST(pollAll(queue) == Values{1});
}

BOOST_AUTO_TEST_CASE(a_negative_limit_drains_nothing) {
    ManualQueue queue;
    queue.put({1, 0s});
    std::vector<Item> out;
    BOOST_TEST(queue.drainTo(out, -1) + queue.drainTo(out, std::ptrdiff_t{-5}) == 0U);
    BOOST_TEST(queue.drainTo(out, unbounded) == 1U);
}
