// What a program or a system may have around a queue: functions with the library's names, timers
// that coalesce, and fork.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../support/threads.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

using namespace test;

// The lint finds every unqualified call in the headers. This shows what one would do.
namespace user {

struct Clock {
    using duration = nanoseconds;
    using time_point = std::chrono::time_point<Clock, duration>;
    static time_point now() { return {}; }
};

nanoseconds timeUntil(Clock::time_point /*deadline*/, Clock::time_point /*now*/) { return {}; }
Clock::time_point deadlineAfter(Clock::time_point start, std::chrono::hours /*delay*/) {
    return start;
}

} // namespace user

BOOST_AUTO_TEST_CASE(functions_beside_a_users_clock_are_not_called) {
    DelayQueue<Timed<int, user::Clock>> queue;
    queue.put({1, 1h});
    BOOST_TEST((queue.nextDelay() == 1h));
    BOOST_TEST((!queue.poll() && !queue.poll(1ms)));
}

// Boost.Thread lets Windows prolong a sleep by a twentieth, and by 32 ms to a second.
BOOST_AUTO_TEST_CASE(a_long_wait_on_coalescing_timers_is_no_later_than_a_short_one) {
    for (nanoseconds wait = 1ms; wait < 24h * 1000; wait += wait / 7) {
        detail::Instant now;
        detail::Instant const deadline = now + wait;
        while (now < deadline) {
            nanoseconds const sleep = detail::planSleep(deadline, detail::never, now, {}).end - now;
            now += sleep + std::clamp<nanoseconds>(sleep / 20, 32ms, 1s);
        }
        BOOST_TEST((now - deadline <= 32ms));
    }
}

namespace {

template <class Check>
bool holdsInAChild(Check check) {
    pid_t const child = fork();
    BOOST_REQUIRE(child >= 0);
    if (child == 0) {
        alarm(static_cast<unsigned>(patience.count()));
        std::_Exit(check() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

// A thread sleeps for an element, and is woken for an earlier one.
bool wakesAndDelivers(SteadyQueue& queue) {
    Handle const far = queue.put({8, 1h});
    auto take = blockedTake(queue);
    auto const due = Steady::now() + 5ms;
    queue.put({9, due});
    return take.get() == 9 && Steady::now() >= due && queue.cancel(far);
}

} // namespace

BOOST_AUTO_TEST_CASE(each_process_has_its_own_copy_of_a_queue_that_was_at_rest) {
    SteadyQueue queue;
    BOOST_TEST(wakesAndDelivers(queue));
    queue.put({1, 0s});
    auto lease = queue.takeLease();
    auto const due = Steady::now() + 20ms;
    queue.put({2, due});
    Handle const handle = queue.put({3, 1h});

    auto const isWhole = [&] {
        return valueOf(queue.take()) == 2 && Steady::now() >= due && lease.retry(0s) &&
               valueOf(queue.take()) == 1 && valueOf(queue.remove(handle)) == 3 &&
               wakesAndDelivers(queue) && queue.awaitFinished(0s);
    };
    BOOST_TEST(holdsInAChild(isWhole));
    BOOST_TEST(isWhole());
}

BOOST_AUTO_TEST_CASE(a_lease_of_another_thread_stays_out_in_the_child) {
    SteadyQueue queue;
    SteadyQueue gate;
    queue.put({1, 0s});
    auto worker = blocked(gate, [&] {
        auto const lease = queue.takeLease();
        return valueOf(gate.take());
    });
    BOOST_TEST(
        holdsInAChild([&] { return queue.stats().leased == 1 && !queue.awaitFinished(1ms); }));
    gate.close();
    BOOST_TEST(queue.awaitFinished(patience));
}

BOOST_AUTO_TEST_CASE(a_fork_among_busy_threads_leaves_the_parent_alone_and_new_queues_work) {
    SteadyQueue queue;
    auto take = blockedTake(queue);
    Call busy([&] {
        while (!queue.isClosed()) queue.cancel(queue.offer({0, 1h}));
    });
    for (int i = 0; i < 10; ++i) {
        BOOST_TEST(holdsInAChild([] {
            SteadyQueue fresh;
            return wakesAndDelivers(fresh);
        }));
    }
    queue.put({1, 0s});
    BOOST_TEST(take.get() == 1);
    queue.close();
}
