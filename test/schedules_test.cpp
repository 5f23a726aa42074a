// The real core under every schedule of small scenarios, up to a bound on preemptions.
//
// DELAY_QUEUE_PREEMPTIONS raises the bound. A failure prints a schedule; to replay it, run its test
// case alone with DELAY_QUEUE_SCHEDULE set to that.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "explorer/scene.hpp"
#include "support/common.hpp"

#include <iostream>
#include <tuple>

using namespace test;

namespace {

using BothKinds = std::tuple<Timed<int>, VirtualJob>;

struct Tally {
    static inline long long schedules = 0;
    static void teardown() { std::cout << schedules << " schedules explored\n"; }
};

BOOST_TEST_GLOBAL_FIXTURE(Tally);

// The first failing schedule and its fault, or nothing.
template <class E, class Scenario>
std::optional<std::pair<std::string, std::string>> search(std::size_t capacity, Scenario scenario,
                                                          std::string const& replay) {
    Choices choices(replay);
    do {
        // After a fault the fibers cannot be unwound through the core, so they are kept.
        static std::vector<std::shared_ptr<void>>& kept = *new std::vector<std::shared_ptr<void>>;
        auto world =
            std::make_shared<World>(choices, static_cast<int>(knob("DELAY_QUEUE_PREEMPTIONS", 2)));
        auto scene = std::make_shared<Scene<E>>(*world, capacity);
        try {
            scenario(*scene);
            scene->run();
        } catch (Violation const& violation) {
            kept.insert(kept.end(), {world, scene});
            return std::pair(choices.text(), std::string(violation.what()));
        }
        ++Tally::schedules;
    } while (replay.empty() && choices.advance());
    return std::nullopt;
}

template <class E, class Scenario>
void explore(std::size_t capacity, Scenario scenario) {
    char const* const replay = std::getenv("DELAY_QUEUE_SCHEDULE"); // NOLINT(concurrency-mt-unsafe)
    auto const failure = search<E>(capacity, scenario, replay != nullptr ? replay : "");
    BOOST_TEST(
        !failure,
        (failure ? failure->second + ": DELAY_QUEUE_SCHEDULE='" + failure->first + "'" : ""));
}

} // namespace

BOOST_AUTO_TEST_CASE(the_explorer_finds_a_race_and_replays_it) {
    auto const racy = [](auto& s) {
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 0s), s.remove(1); }); // the take hangs if this removal wins
    };
    auto const found = search<Timed<int>>(unbounded, racy, "");
    BOOST_REQUIRE(found);
    BOOST_TEST(found->second == "deadlock");
    BOOST_CHECK(search<Timed<int>>(unbounded, racy, found->first) == found);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(elements_arrive_in_either_order, E, BothKinds) {
    explore<E>(unbounded, [](auto& s) {
        s.thread([&] { s.take(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 2s); });
        s.thread([&] { s.offer(2, 1s); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_leader_times_out, E, BothKinds) {
    for (auto const delay : {1s, 2s, 3s}) {
        explore<E>(unbounded, [=](auto& s) {
            s.thread([&] { s.take(s.after(2s)); });
            s.thread([&] { s.take(); });
            s.thread([&, delay] { s.offer(1, delay), s.close(); });
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_consumer_is_interrupted_as_it_is_woken, E, BothKinds) {
    for (auto const delay : {0s, 1s}) {
        explore<E>(unbounded, [=](auto& s) {
            auto& victim = s.thread([&] { s.take(); });
            s.thread([&] { s.take(); });
            s.thread([&, delay] { s.offer(1, delay), s.close(); });
            s.thread([&] { victim.interrupted = true; });
        });
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_head_is_removed_and_rescheduled, E, BothKinds) {
    explore<E>(unbounded, [](auto& s) {
        s.offer(1, 2s), s.offer(2, 3s), s.offer(3, 9s);
        s.thread([&] {
            while (s.take()) {}
        });
        s.thread([&] { s.take(); });
        s.thread([&] { s.remove(1), s.reschedule(3, 1s), s.reschedule(2, 5s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_removal_drains_a_closed_queue, E, BothKinds) {
    explore<E>(unbounded, [](auto& s) {
        s.offer(1, 5s);
        s.thread([&] { s.take(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.remove(1); });
        s.thread([&] { s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(producers_wait_for_places, E, BothKinds) {
    explore<E>(2, [](auto& s) {
        s.offer(1, 1s), s.offer(2, 1s);
        s.thread([&] { s.put(3, 0s); });
        s.thread([&] { s.put(4, 2s); });
        s.thread([&] { s.take(), s.remove(2); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_producer_times_out_or_is_interrupted, E, BothKinds) {
    explore<E>(1, [](auto& s) {
        s.offer(1, 1s);
        auto& victim = s.thread([&] { s.put(2, 0s, s.after(1s)); });
        s.thread([&] { s.put(3, 0s); });
        s.thread([&] { s.take(), victim.interrupted = true, s.take(s.after(1s)), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(workers_retry_through_a_full_queue_that_closes, E, BothKinds) {
    explore<E>(1, [](auto& s) {
        s.thread([&] { s.work(); });
        s.thread([&] { s.work(); });
        s.thread([&] { s.put(1, 0s), s.put(2, 1s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(closing_races_everything, E, BothKinds) {
    explore<E>(1, [](auto& s) {
        s.offer(1, 1s);
        s.thread([&] { s.put(2, 0s); });
        s.thread([&] { s.put(3, 1s); });
        s.thread([&] { s.work(); });
        s.thread([&] { s.close(); });
    });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(threads_do_not_depend_on_a_stopped_event_loop, E, BothKinds) {
    explore<E>(unbounded, [](auto& s) {
        s.thread([&] { s.waitOnAStoppedLoop(2s); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 3s), s.offer(2, 1s); });
    });
}

#ifdef __cpp_lib_jthread
BOOST_AUTO_TEST_CASE_TEMPLATE(a_consumer_and_a_producer_are_stopped, E, BothKinds) {
    explore<E>(1, [](auto& s) {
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
    explore<E>(1, [](auto& s) {
        std::stop_source const source;
        s.thread([&, source] { s.take(never, source.get_token()); });
        s.thread([stopper = source]() mutable { stopper.request_stop(); });
    });
}
#endif
