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

std::atomic<int> locks;
std::atomic<int> sleeps;
std::atomic<int> timedSleeps;
std::atomic<int> wakeUps;
std::function<void()> afterSignal;

struct CountingSync : detail::ThreadSync {
    struct Mutex {
        void lock() { real.lock(), ++locks; }
        void unlock() noexcept { real.unlock(); }
        detail::Mutex real;
    };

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

        void sleep(detail::Instant until, detail::Instant runningFrom, detail::Instant time) {
            timedSleeps += until != detail::never ? 1 : 0;
            ++sleeps;
            real_.sleep(until, runningFrom, time);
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

BOOST_AUTO_TEST_CASE(a_bell_ends_the_current_wait_or_else_the_next) {
    for (bool const isInterruptible : {false, true}) {
        for (auto const end : {detail::never, Steady::now() + 1h}) {
            detail::Bell bell(isInterruptible);
            auto const ring = [&] { bell.beginRing(), bell.finishRing(); };
            auto const wait = [&] { return bell.waitUntil(end), Steady::now(); };
            ring();
            BOOST_CHECK(Call(wait).get() < end);
            bell.reset();
            Call current(wait);
            std::this_thread::sleep_for(2ms);
            ring();
            BOOST_CHECK(current.get() < end);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_bell_outlives_a_ring_that_has_begun) {
    for (bool const isInterruptible : {false, true}) {
        std::optional<detail::Bell> bell(isInterruptible);
        detail::Bell& rung = *bell;
        rung.beginRing();
        Call destruction([&] { bell.reset(); });
        std::this_thread::sleep_for(5ms);
        BOOST_TEST(!destruction.hasReturned());
        rung.finishRing();
    }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_leader_aims_by_the_element_after_the_head, E, BothKinds) {
    DelayQueue<E> queue;
    auto const due = Steady::now() + 1h;
    auto const aim = [&] { return lock(queue)->runningFrom(due, Steady::now(), 10min); };
    auto const add = [&](nanoseconds later) {
        E element(0, 0s);
        element.deadline = due + later;
        queue.put(element);
    };
    add(0s);
    BOOST_CHECK(aim() == due);
    add(30min);
    BOOST_CHECK(aim() == due);
    add(15min);
    BOOST_CHECK(aim() >= due + 15min && aim() < due + 20min);
    add(5min);
    BOOST_CHECK(aim() == detail::never);
}

BOOST_AUTO_TEST_CASE(an_exception_from_the_element_after_the_head_reaches_the_caller) {
    struct Poisoned {
        [[nodiscard]] auto getDelay() const {
            if (hours > 1) throw std::runtime_error("no delay");
            return hours * 1h;
        }
        auto operator<=>(Poisoned const&) const = default;
        int hours;
    };
    struct Aiming : detail::ThreadSync {
        static nanoseconds lead() { return 50us; }
    };
    QueueOn<Aiming, Poisoned> queue;
    queue.put({1});
    queue.put({2});
    BOOST_CHECK_THROW((void)queue.poll(1min), std::runtime_error);
    BOOST_TEST(queue.size() == 2U);
    BOOST_TEST(!hasWaiters(queue));
}

#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
BOOST_AUTO_TEST_CASE(a_wake_up_does_not_hide_an_interruption) {
    for (auto const runningFrom : {detail::atOnce, detail::never}) { // a spin, and a sleep
        std::atomic<bool> isInterrupted = false;
        Call sleep([&] {
            while (!isInterrupted) std::this_thread::yield();
            detail::ThreadSync::Sleeper sleeper;
            sleeper.wake();
            sleeper.sleep(Steady::now() + 1h, runningFrom, Steady::now());
        });
        sleep.thread().interrupt();
        isInterrupted = true;
        BOOST_CHECK_THROW(sleep.get(), boost::thread_interrupted);
    }
}
#endif

BOOST_AUTO_TEST_CASE(timed_on_the_steady_clock_never_polls) {
    Counted<> queue({.recheck = 1ns});
    queue.add(1, 20ms);
    BOOST_TEST(queue.valueWithin(1h) == 1);
    BOOST_TEST(sleeps <= 4);
}

BOOST_AUTO_TEST_CASE(clearing_takes_the_lock_twice_however_many_elements_it_destroys) {
    QueueOn<CountingSync, Timed<std::vector<int>>> queue;
    for (int i = 0; i < 5000; ++i) queue.put({Values(3), 1h});
    locks = 0;
    queue.clear();
    BOOST_TEST(locks == 2);
}

BOOST_AUTO_TEST_CASE(a_bad_tolerance_is_refused) {
    BOOST_CHECK_EXCEPTION(SteadyQueue({.tolerance = -1ns}), std::invalid_argument,
                          mentions("tolerance"));
    BOOST_CHECK_EXCEPTION(SteadyQueue({.spin = 1us, .tolerance = 1us}), std::invalid_argument,
                          mentions("tolerance and spin"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tolerance_bounds_the_wake_ups, E, BothKinds) {
    Counted<E> queue({.tolerance = 20ms});
    auto const start = Steady::now();
    for (int i = 0; i < 200; ++i) queue.add(i, i * 500us);
    for (int i = 0; i < 200; ++i) {
        auto const element = queue.take();
        BOOST_CHECK(element.value().deadline <= Steady::now());
    }
    BOOST_TEST(sleeps <= (Steady::now() - start) / 20ms + 3);
}

namespace {

// One element has been served, so the next round is hours away.
template <class E>
struct AfterARound : Counted<E> {
    AfterARound() : Counted<E>({.recheck = 24h, .tolerance = 5h}) {
        Call take = this->sleepingTake();
        this->add(0, 1ms);
        BOOST_TEST(take.get() == 0); // a lone element is not put off
        BOOST_TEST(!this->poll());
    }
};

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tolerance_puts_off_only_those_who_sleep, E, BothKinds) {
    AfterARound<E> queue;
    Call take = queue.sleepingTake();
    for (int const id : {1, 2, 3}) queue.add(id, 0s);
    BOOST_TEST(valueOf(queue.poll()) == 1);
    BOOST_TEST(valueOf(queue.take()) == 2);
    BOOST_TEST(!take.hasReturned());
    queue.close();
    BOOST_TEST(take.get() == 3);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_tolerance_does_not_put_off_a_timeout, E, BothKinds) {
    AfterARound<E> queue;
    BOOST_TEST(Call([&] { return queue.valueWithin(1ms); }).get() == -1);
    queue.add(1, 5ms);
    BOOST_TEST(Call([&] { return queue.valueWithin(10ms); }).get() == 1);
}

BOOST_AUTO_TEST_CASE(a_tolerance_does_not_put_off_the_followers) {
    Counted<> queue({.tolerance = 5h});
    std::array takes{queue.sleepingTake(), queue.sleepingTake(), queue.sleepingTake()};
    Timed<int> const element(1, 1ms);
    BOOST_TEST(queue.offerAll(std::array{element, element, element}) == 3U);
    for (auto& take : takes) BOOST_TEST(take.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_manual_clock_ignores_the_tolerance) {
    ManualQueue queue({.tolerance = 5h});
    for (int const id : {1, 2, 3}) {
        queue.put({id, 1s});
        auto take = blockedTake(queue);
        ManualClock::advance(1s);
        BOOST_TEST(take.get() == id);
    }
}
