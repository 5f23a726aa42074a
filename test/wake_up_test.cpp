// Who is woken, and how often. The real core runs on a sync that counts.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"
#include "support/on_sync.hpp"
#include "support/threads.hpp"

#include <array>
#include <atomic>

using namespace test;

namespace {

std::atomic<int> sleeps;
std::atomic<int> timedSleeps;
std::atomic<int> wakeUps;
std::function<void()> afterSignal;

struct CountingSync : detail::ThreadSync {
    class Sleeper final : public detail::Waiter {
    public:
        void wake() noexcept override { beginWake()->finishWake(); }

        Waiter* beginWake() noexcept override {
            ++wakeUps;
            real_.beginWake();
            return this;
        }

        void finishWake() noexcept override {
            real_.finishWake();
            if (afterSignal) afterSignal();
        }

        void sleep(detail::Instant until, detail::Instant runningFrom) {
            timedSleeps += until != detail::never ? 1 : 0;
            ++sleeps;
            real_.sleep(until, runningFrom);
        }

    private:
        ThreadSync::Sleeper real_;
    };
};

template <class E = Timed<int>>
struct Counted : QueueOn<CountingSync, E> {
    explicit Counted(Options options = {.recheck = 24h}) : QueueOn<CountingSync, E>(options) {
        sleeps = timedSleeps = wakeUps = 0;
    }

    Handle add(int value, nanoseconds delay) { return this->put(E(value, delay)); }
    int valueWithin(auto timeout) { return valueOf(this->poll(timeout)); }

    Call<int> sleepingTake() {
        int const before = sleeps;
        Call take([this] { return valueWithin(detail::never); });
        waitUntil([&] { return sleeps > before; });
        return take;
    }
};

using BothKinds = std::tuple<Timed<int>, Job<Steady>>;

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(only_the_leader_watches_the_time, E, BothKinds) {
    Counted<E> queue;
    queue.add(1, 1h);
    std::array const takes{queue.sleepingTake(), queue.sleepingTake(), queue.sleepingTake()};
    BOOST_TEST(timedSleeps <= sleeps - 2);
    queue.halt();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(later_elements_and_removals_wake_nobody, E, BothKinds) {
    Counted<E> queue;
    Handle const head = queue.add(1, 1h);
    auto const take = queue.sleepingTake();
    queue.add(2, 3h);
    queue.remove(head);
    queue.add(3, 2h);
    BOOST_TEST(wakeUps == 0);
    queue.add(4, 30min);
    BOOST_TEST(wakeUps == 1);
    queue.halt();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_stream_of_cancelled_timeouts_wakes_the_leader_once, E, BothKinds) {
    Counted<E> queue;
    auto const take = queue.sleepingTake();
    for (int i = 0; i < 5000; ++i) {
        queue.remove(queue.add(i, 1h));
        if (i == 0) waitUntil([] { return sleeps > 1; });
    }
    BOOST_TEST(wakeUps == 1);
    queue.halt();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_wait_is_not_a_busy_loop, E, BothKinds) {
    Counted<E> queue;
    queue.add(3, nanoseconds::max());
    BOOST_TEST(queue.valueWithin(20ms) == -1);
    queue.add(1, 900us);
    BOOST_TEST(queue.valueWithin(1h) == 1);
    queue.add(2, 10'100us);
    BOOST_TEST(queue.valueWithin(1h) == 2);
    BOOST_TEST(sleeps <= 12); // three, unless the platform's timer is coarse
}

BOOST_AUTO_TEST_CASE(a_thread_is_signalled_once_the_lock_is_free) {
    Counted<> queue;
    Call take = queue.sleepingTake();
    int taken = 0;
    afterSignal = [&] { taken = take.get(); };
    queue.add(7, 0s);
    afterSignal = nullptr;
    BOOST_TEST(taken == 7);
}

BOOST_AUTO_TEST_CASE(a_wake_up_that_comes_before_the_sleep_is_kept) {
    for (auto const until : {detail::never, Steady::now() + 1h}) {
        detail::ThreadSync::Sleeper sleeper;
        sleeper.wake();
        Call sleep([&] { return sleeper.sleep(until, detail::never), Steady::now(); });
        BOOST_CHECK(sleep.get() < until);
    }
}

BOOST_AUTO_TEST_CASE(timed_on_the_steady_clock_never_polls) {
    Counted<> queue({.recheck = 1ns});
    queue.add(1, 20ms);
    BOOST_TEST(queue.valueWithin(1h) == 1);
    BOOST_TEST(sleeps <= 4);
}
