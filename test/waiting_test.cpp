// Consumers that wait: for a due head, a timeout, a stop request or an interruption.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"
#include "support/threads.hpp"

#include <algorithm>
#include <atomic>
#include <tuple>

using namespace test;

// One of each way in which the queue turns a delay into a sleep.
using RealTimeElements = std::tuple<Timed<int>, Timed<int, std::chrono::system_clock>, Job<Steady>>;

// With these, a missed wake-up is a hang instead of a late delivery.
constexpr Options noRecheck{.recheck = 24h};

BOOST_AUTO_TEST_CASE_TEMPLATE(an_earlier_element_overtakes_the_awaited_head, E, RealTimeElements) {
    DelayQueue<E> queue(noRecheck);
    queue.put({1, 1h});
    auto take = blocked(queue, [&] { return queue.take(); });
    queue.put({2, 10ms});
    auto const element = take.get();
    BOOST_TEST(valueOf(element) == 2);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nothing_is_delivered_early, E, RealTimeElements) {
    for (nanoseconds const spin : {0ns, 300'000ns, nanoseconds::max()}) {
        DelayQueue<E> queue({.spin = spin});
        for (nanoseconds const delay : {1ns, 30'000ns, 900'000ns, 10'100'000ns}) {
            queue.put({1, delay});
            BOOST_TEST(queue.take().value().getDelay().count() <= 0);
        }
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_maximum_delay_holds_nothing_up, E, RealTimeElements) {
    DelayQueue<E> queue(noRecheck);
    queue.put({3, nanoseconds::max()});
    queue.put({1, -1h});
    queue.put({2, 10ms});
    BOOST_TEST(valueOf(queue.take()) == 1);
    BOOST_TEST(valueOf(queue.take()) == 2);
    BOOST_TEST(!queue.poll(1ms));
}

BOOST_AUTO_TEST_CASE(rescheduling_into_the_past_wakes_a_consumer) {
    SteadyQueue queue;
    Handle const handle = queue.offer({1, 1h});
    auto take = blockedTake(queue);
    queue.reschedule(handle, -1s);
    BOOST_TEST(take.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_spinning_leader_still_hears_of_an_earlier_element) {
    SteadyQueue queue({.spin = 2h});
    queue.put({1, 1h});
    auto take = blockedTake(queue);
    queue.put({2, 0s});
    BOOST_TEST(take.get() == 2);
}

BOOST_AUTO_TEST_CASE(the_head_may_go_and_the_storage_grow_while_the_leader_sleeps) {
    SteadyQueue queue;
    Handle const head = queue.offer({1, 1h});
    auto take = blockedTake(queue);
    queue.remove(head);
    queue.shrinkToFit();
    for (int i = 0; i < 10'000; ++i) queue.put({0, 2h});
    queue.put({2, 1ms});
    BOOST_TEST(take.get() == 2);
}

BOOST_AUTO_TEST_CASE(k_due_elements_release_k_consumers) {
    SteadyQueue queue;
    std::vector<Call<int>> takes;
    std::vector<Timed<int>> elements;
    for (int i = 0; i < 8; ++i) takes.push_back(blockedTake(queue));
    for (int i = 0; i < 8; ++i) elements.emplace_back(i, 5ms);
    BOOST_TEST(queue.offerAll(elements) == elements.size());
    Values values;
    for (auto& take : takes) values.push_back(take.get());
    std::ranges::sort(values);
    BOOST_TEST(values == (Values{0, 1, 2, 3, 4, 5, 6, 7}));
}

BOOST_AUTO_TEST_CASE(advancing_the_manual_clock_wakes_every_queue) {
    ManualQueue first(noRecheck);
    ManualQueue second(noRecheck);
    first.put({1, 1h});
    second.put({2, 2h});
    auto one = blockedTake(first);
    auto two = blockedTake(second);
    ManualClock::advance(1h);
    BOOST_TEST(one.get() == 1);
    BOOST_TEST(!two.hasReturned());
    ManualClock::advance(1h);
    BOOST_TEST(two.get() == 2);
}

BOOST_AUTO_TEST_CASE(the_manual_clock_also_wakes_a_queue_of_pointers_to_timed) {
    DelayQueue<std::unique_ptr<Item>> queue(noRecheck);
    queue.put(std::make_unique<Item>(1, 1h));
    auto take = blockedTake(queue);
    ManualClock::advance(1h);
    BOOST_TEST(take.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_users_delay_is_read_again_every_recheck) {
    DelayQueue<Scripted> queue({.recheck = 1ms});
    std::atomic<nanoseconds> delay = nanoseconds(1h);
    queue.put({1, [&] { return delay.load(); }});
    auto take = blockedTake(queue);
    delay = 0s;
    BOOST_TEST(take.get() == 1);
}

BOOST_AUTO_TEST_CASE(an_element_that_is_always_nearly_due_starves_no_one) {
    DelayQueue<Scripted> queue;
    queue.put({0, [] { return 1ns; }});
    auto take = blockedTake(queue);
    for (int i = 1; i <= 1000; ++i) queue.put({i, [] { return 1ns; }});
    queue.close();
    queue.clear();
    BOOST_TEST(take.get() == -1);
}

BOOST_AUTO_TEST_CASE(a_timeout_lasts_at_least_as_long_as_asked) {
    SteadyQueue queue;
    queue.put({1, 1h});
    auto const lasts5ms = [&](auto timeout) {
        auto const start = Steady::now();
        return !queue.poll(timeout()) && Steady::now() - start >= 5ms;
    };
    BOOST_CHECK(lasts5ms([] { return 5ms; }));
    BOOST_CHECK(lasts5ms([] { return boost::chrono::duration<double>(0.005); }));
    BOOST_CHECK(lasts5ms([] { return Steady::now() + 5.0ms; }));

    auto const wall = std::chrono::system_clock::now() + 5ms;
    BOOST_CHECK(!queue.poll(wall) && std::chrono::system_clock::now() >= wall);
}

BOOST_AUTO_TEST_CASE(a_due_head_beats_an_expired_timeout) {
    SteadyQueue queue;
    auto const check = [&](auto timeout) {
        queue.put({1, 0s});
        BOOST_TEST(valueOf(queue.poll(timeout)) == 1);
        BOOST_TEST(!queue.poll(timeout));
    };
    check(0s);
    check(std::chrono::hours::min());
    check(Steady::time_point::min());
    check(std::chrono::system_clock::time_point());
}

BOOST_AUTO_TEST_CASE(the_longest_timeouts_do_not_overflow) {
    SteadyQueue queue;
    auto const check = [&](auto timeout) {
        auto poll = blocked(queue, [&] { return valueOf(queue.poll(timeout)); });
        queue.put({1, 0s});
        BOOST_TEST(poll.get() == 1);
    };
    check(std::chrono::hours::max());
    check(std::chrono::years(290));
    check(std::chrono::system_clock::time_point::max());
    check(std::chrono::time_point<Steady, std::chrono::hours>::max());
}

BOOST_AUTO_TEST_CASE(a_timeout_on_the_manual_clock_ends_when_it_is_advanced) {
    SteadyQueue queue(noRecheck);
    auto poll = blocked(queue, [&] { return valueOf(queue.poll(ManualClock::now() + 1h)); });
    ManualClock::advance(1h);
    BOOST_TEST(poll.get() == -1);
}

BOOST_AUTO_TEST_CASE(wake_ups_do_not_restart_a_timeout) {
    ManualQueue queue;
    Call poll([&] { return valueOf(queue.poll(50ms)); });
    waitUntil([&] { return ManualClock::advance(1ns), poll.hasReturned(); });
    BOOST_TEST(poll.get() == -1);
}

BOOST_AUTO_TEST_CASE(an_offer_that_races_a_timeout_reaches_exactly_one_consumer) {
    for (int i = 0; i < 100; ++i) {
        SteadyQueue queue;
        auto const timeout = Steady::now() + 1ms;
        Call poll([&] { return queue.poll(timeout).has_value(); });
        Call take([&] { return queue.take().has_value(); });
        std::this_thread::sleep_until(timeout - 100us + i * 2us);
        queue.put({1, 0s});
        queue.close();
        BOOST_TEST(poll.get() != take.get());
    }
}

BOOST_AUTO_TEST_CASE(a_follower_takes_over_from_a_leader_that_times_out) {
    SteadyQueue queue;
    auto leader = blocked(queue, [&] { return valueOf(queue.poll(ManualClock::now() + 1s)); });
    auto follower = blockedTake(queue);
    queue.put({1, 50ms});
    ManualClock::advance(1s);
    if (leader.get() == 1) queue.put({1, 0s}); // on a slow machine
    BOOST_TEST(follower.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_follower_takes_over_from_a_leader_whose_get_delay_throws) {
    DelayQueue<Scripted> queue(noRecheck);
    auto leader = blockedTake(queue);
    auto follower = blockedTake(queue);
    auto const unlucky = leader.thread().get_id();
    queue.put({1, [unlucky] {
                   if (boost::this_thread::get_id() == unlucky) throw std::runtime_error("delay");
                   return 0ns;
               }});
    BOOST_TEST(follower.get() == 1);
    queue.put({2, []() -> nanoseconds { throw std::runtime_error("delay"); }});
    BOOST_CHECK_THROW(leader.get(), std::runtime_error);
    BOOST_TEST(queue.size() == 1U);
}

BOOST_AUTO_TEST_CASE(an_exception_from_get_delay_reaches_the_consumer_and_not_the_producer) {
    DelayQueue<Scripted> queue(noRecheck);
    auto take = blockedTake(queue);
    BOOST_CHECK(queue.offer({1, []() -> nanoseconds { throw std::runtime_error("delay"); }}));
    BOOST_CHECK_THROW(take.get(), std::runtime_error);
}

BOOST_AUTO_TEST_CASE(a_stopped_call_changes_nothing_even_if_it_need_not_wait) {
    ManualQueue queue;
    queue.put({1, 0s});
    std::stop_source source;
    source.request_stop();
    auto const stop = source.get_token();
    BOOST_TEST((!queue.take(stop) && !queue.poll(1s, stop) && !queue.takeLease(stop)));
    BOOST_TEST((!queue.put({2, 0s}, stop) && !queue.offerWithin({2, 0s}, 1s, stop)));
    BOOST_TEST(pollAll(queue) == Values{1});
}

BOOST_AUTO_TEST_CASE(a_follower_takes_over_from_a_stopped_leader) {
    SteadyQueue queue;
    std::stop_source source;
    auto leader = blocked(queue, [&] { return valueOf(queue.take(source.get_token())); });
    auto follower = blockedTake(queue);
    source.request_stop();
    queue.put({1, 5ms});
    BOOST_TEST(leader.get() == -1);
    BOOST_TEST(follower.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_stop_request_releases_a_producer) {
    ManualQueue queue({.capacity = 1});
    queue.put({1, 0s});
    std::stop_source source;
    auto put = blocked(queue, [&] { return queue.put({2, 0s}, source.get_token()); });
    source.request_stop();
    BOOST_TEST(!put.get());
}

#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS

BOOST_AUTO_TEST_CASE(blocking_calls_are_interruption_points_on_entry) {
    ManualQueue queue;
    queue.put({1, 0s});
    auto const check = [](auto call) {
        Call interrupted([&] {
            while (!boost::this_thread::interruption_requested()) std::this_thread::yield();
            call();
        });
        interrupted.thread().interrupt();
        BOOST_CHECK_THROW(interrupted.get(), boost::thread_interrupted);
    };
    check([&] { return queue.take(); });
    check([&] { return queue.poll(0s); });
    check([&] { return queue.takeLease(); });
    check([&] { return queue.put({2, 0s}); });
    check([&] { return queue.offerWithin({2, 0s}, 0s); });
    BOOST_TEST(pollAll(queue) == Values{1});
}

BOOST_AUTO_TEST_CASE(a_follower_takes_over_from_an_interrupted_leader) {
    for (nanoseconds const spin : {0h, 2h}) {
        SteadyQueue queue({.spin = spin});
        queue.put({2, 1h});
        auto leader = blockedTake(queue);
        auto follower = blockedTake(queue);
        leader.thread().interrupt();
        BOOST_CHECK_THROW(leader.get(), boost::thread_interrupted);
        queue.put({1, 5ms});
        BOOST_TEST(follower.get() == 1);
    }
}

#endif

BOOST_AUTO_TEST_CASE(each_tag_has_a_clock_of_its_own) {
    using Mine = BasicManualClock<struct MyTag>;
    DelayQueue<Timed<int, Mine>> queue;
    queue.put({1, 1s});
    auto take = blockedTake(queue);
    ManualClock::advance(1h);
    BOOST_CHECK(queue.nextDelay() == 1s);
    Mine::advance(1s);
    BOOST_TEST(take.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_manual_clock_refuses_to_reach_the_end_of_time) {
    using Mine = BasicManualClock<struct EndTag>;
    Mine::advance(nanoseconds::max() - 1ns);
    BOOST_CHECK_THROW(Mine::advance(1ns), std::overflow_error);
    BOOST_CHECK_THROW(Mine::advance(std::chrono::hours::max()), std::overflow_error);
    BOOST_CHECK(Mine::now() == Mine::time_point::max() - 1ns);
}
