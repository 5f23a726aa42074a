// The real queue and the real lock under every schedule of small scenarios, up to a bound on
// preemptions.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "explorer/lock.hpp"
#include "explorer/scene.hpp"
#include "explorer/search.hpp"

#include <tuple>

using namespace test;

BOOST_TEST_GLOBAL_FIXTURE(Tally);

namespace {

using BothKinds = std::tuple<Timed<int>, VirtualJob>;

template <class E>
void explore(Options options, std::function<void(Scene<E>&)> const& scenario) {
    expectNoFault<Scene<E>>(options, scenario);
}

} // namespace

BOOST_AUTO_TEST_CASE(the_explorer_finds_a_race_and_replays_it) {
    auto const racy = [](auto& s) {
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 0s), s.remove(1); }); // the take hangs if this removal wins
    };
    auto const found = search<Scene<Timed<int>>>(Options(), racy, "");
    BOOST_REQUIRE(found);
    BOOST_TEST(found->second == "deadlock");
    BOOST_CHECK(search<Scene<Timed<int>>>(Options(), racy, found->first) == found);
}

BOOST_AUTO_TEST_CASE(the_lock_has_one_holder_and_nobody_waits_while_it_is_free) {
    expectNoFault<LockScene>(3, [](LockScene& s) { s.thread(), s.thread(); });
    expectNoFault<LockScene>(1, [](LockScene& s) { s.thread(), s.thread(), s.thread(); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(elements_arrive_in_either_order, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.thread([&] { s.take(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 2s); });
        s.thread([&] { s.offer(2, 1s); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_leader_times_out, E, BothKinds) {
    for (auto const delay : {1s, 2s, 3s}) {
        explore<E>({}, [=](auto& s) {
            s.thread([&] { s.take(s.after(2s)); });
            s.thread([&] { s.take(); });
            s.thread([&, delay] { s.offer(1, delay), s.close(); });
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_consumer_is_interrupted_as_it_is_woken, E, BothKinds) {
    for (auto const delay : {0s, 1s}) {
        explore<E>({}, [=](auto& s) {
            auto& victim = s.thread([&] { s.take(); });
            s.thread([&] { s.take(); });
            s.thread([&, delay] { s.offer(1, delay), s.close(); });
            s.thread([&] { victim.interrupted = true; });
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_head_is_removed_and_rescheduled, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.offer(1, 2s), s.offer(2, 3s), s.offer(3, 9s);
        s.thread([&] {
            while (s.take()) {}
        });
        s.thread([&] { s.take(); });
        s.thread([&] { s.remove(1), s.reschedule(3, 1s), s.reschedule(2, 5s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_removal_drains_a_closed_queue, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.offer(1, 5s);
        s.thread([&] { s.take(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.remove(1); });
        s.thread([&] { s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(producers_wait_for_places, E, BothKinds) {
    explore<E>({.capacity = 2}, [](auto& s) {
        s.offer(1, 1s), s.offer(2, 1s);
        s.thread([&] { s.put(3, 0s); });
        s.thread([&] { s.put(4, 2s); });
        s.thread([&] { s.take(), s.remove(2); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_producer_times_out_or_is_interrupted, E, BothKinds) {
    explore<E>({.capacity = 1}, [](auto& s) {
        s.offer(1, 1s);
        auto& victim = s.thread([&] { s.put(2, 0s, s.after(1s)); });
        s.thread([&] { s.put(3, 0s); });
        s.thread([&] { s.take(), victim.interrupted = true, s.take(s.after(1s)), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(workers_retry_through_a_full_queue_that_closes, E, BothKinds) {
    explore<E>({.capacity = 1}, [](auto& s) {
        s.thread([&] { s.work(); });
        s.thread([&] { s.work(); });
        s.thread([&] { s.put(1, 0s), s.put(2, 1s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(closing_races_everything, E, BothKinds) {
    explore<E>({.capacity = 1}, [](auto& s) {
        s.offer(1, 1s);
        s.thread([&] { s.put(2, 0s); });
        s.thread([&] { s.put(3, 1s); });
        s.thread([&] { s.work(); });
        s.thread([&] { s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(threads_do_not_depend_on_a_stopped_event_loop, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.thread([&] { s.waitOnAStoppedLoop(2s); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 3s), s.offer(2, 1s); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tolerance_puts_deliveries_off_by_no_more_than_itself, E,
                              BothKinds) {
    explore<E>({.tolerance = 3s}, [](auto& s) {
        s.thread([&] { s.take(), s.take(); });
        s.thread([&] { s.take(s.after(2s)), s.take(); });
        s.thread([&] { s.offer(1, 1s), s.offer(2, 2s), s.sleep(2s), s.offer(3, 0s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_halt_releases_everybody_and_loses_nothing, E, BothKinds) {
    explore<E>({.capacity = 1}, [](auto& s) {
        s.offer(1, 0s);
        s.thread([&] { s.work(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.put(2, 0s); });
        s.thread([&] { s.halt(), s.awaitFinished(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_cancel_races_a_lease_and_its_retry, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.offer(1, 0s), s.close();
        s.thread([&] { s.work(); });
        s.thread([&] { s.work(s.after(1s)); });
        s.thread([&] { s.cancel(1); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(everybody_sees_the_work_finish, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.offer(1, 1s);
        s.thread([&] { s.work(); });
        s.thread([&] { s.awaitFinished(s.after(1s)); });
        s.thread([&] { s.expect(s.awaitFinished(), "gave up"); });
        s.thread(
            [&] { s.expect(s.awaitFinished() && s.departures(1) == 1, "too soon"), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(everybody_sees_the_workers_fall_idle, E, BothKinds) {
    explore<E>({}, [](auto& s) {
        s.offer(1, 0s);
        s.thread([&] { s.work(); });
        s.thread([&] { s.awaitIdle(); });
        s.thread([&] { s.expect(s.awaitIdle(), "gave up"), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_moment_is_not_missed_by_those_who_waited_for_it, E, BothKinds) {
    for (bool const isFinish : {true, false}) {
        explore<E>({}, [isFinish](auto& s) {
            s.offer(1, 0s);
            auto const await = [&s, isFinish] { isFinish ? s.awaitFinished() : s.awaitIdle(); };
            s.thread(await), s.thread(await);
            s.thread([&] {
                s.sleepUntilAllRest();
                s.remove(1), s.offer(2, 0s);
            });
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_consumer_and_a_producer_are_stopped, E, BothKinds) {
    explore<E>({.capacity = 1}, [](auto& s) {
        std::stop_source const source;
        s.thread([&, source] {
            s.take(never, source.get_token()), s.put(3, 0s, never, source.get_token());
        });
        s.thread([&] {
            while (s.take()) {}
        });
        s.thread([&] { s.put(1, 1s), s.put(2, 0s), s.close(); });
        s.thread([stopper = source]() mutable { stopper.request_stop(); });
    });
    explore<E>({.capacity = 1}, [](auto& s) {
        std::stop_source const source;
        s.thread([&, source] { s.take(never, source.get_token()); });
        s.thread([stopper = source]() mutable { stopper.request_stop(); });
    });
    explore<E>({}, [](auto& s) {
        std::stop_source const source;
        s.offer(1, 1s);
        s.thread([&, source] { s.awaitFinished(never, source.get_token()); });
        s.thread([&] { s.awaitFinished(); });
        s.thread([&, stopper = source]() mutable { stopper.request_stop(), s.take(); });
    });
}
