// The example scheduler: cancellation, shutdown and destruction.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/scheduler.hpp"

#include <memory>

using namespace test;

BOOST_FIXTURE_TEST_SUITE(stopping, Simulation)

BOOST_AUTO_TEST_CASE(cancel_frees_the_task_and_its_captures_at_once) {
    bool freed = false;
    auto future = scheduler.schedule([capture = onDestruction([&] { freed = true; })] {}, 1h);
    Call waiter([future] { future.wait(); });
    BOOST_TEST(future.cancel());
    BOOST_TEST((freed && scheduler.pending() == 0U && !future.cancel()));
    BOOST_CHECK(future.state() == TaskState::cancelled);
    BOOST_CHECK_THROW(future.get(), TaskCancelled);
    waiter.get();
}

BOOST_AUTO_TEST_CASE(a_task_can_cancel_another_that_is_due_with_it) {
    Future second;
    auto first = scheduler.schedule([&] { return second.cancel(); }, 1s);
    second = scheduler.schedule(taskThatTakes(0s), 1s);
    scheduler.runFor(2s);
    BOOST_TEST((first.get() && starts.empty()));
}

BOOST_AUTO_TEST_CASE(a_one_shot_that_has_started_cannot_be_cancelled) {
    example::ScheduledFuture<bool> self;
    self = scheduler.schedule([&] { return self.state() == TaskState::running && !self.cancel(); },
                              0s);
    scheduler.runDue();
    BOOST_TEST(self.get());
}

BOOST_AUTO_TEST_CASE(a_task_that_cancels_itself_keeps_its_captures_until_the_run_ends) {
    Future self;
    std::string seen;
    bool freed = false;
    auto task = [&, text = std::string(100, 'x'), guard = onDestruction([&] { freed = true; })] {
        if (self.cancel() && !freed) seen += text;
    };
    self = scheduler.scheduleAtFixedRate(std::move(task), 0s, 1s);
    scheduler.runFor(3s);
    BOOST_TEST((seen.size() == 100U && freed));
}

BOOST_AUTO_TEST_CASE(a_future_that_its_task_owns_can_cancel_it) {
    auto owner = std::make_shared<Future>();
    Future const& future = *owner;
    *owner = scheduler.schedule([owner] {}, 1h);
    owner.reset();
    BOOST_TEST(future.cancel());
}

BOOST_AUTO_TEST_CASE(a_running_periodic_task_that_is_cancelled_twice_ends_with_that_run) {
    boost::latch release(1);
    std::atomic<int> runs = 0;
    Scheduler threaded;
    auto future = threaded.scheduleAtFixedRate([&] { ++runs, release.wait(); }, 0s, 1s);
    waitUntil([&] { return runs == 1; });
    BOOST_TEST((future.cancel() && !future.cancel() && !future.waitFor(2ms)));
    ManualClock::advance(5s);
    release.count_down();
    future.wait();
    BOOST_TEST((runs == 1 && threaded.pending() == 0U));
}

BOOST_AUTO_TEST_CASE(a_task_that_would_wait_for_itself_gets_an_exception) {
    Future self;
    self = scheduler.schedule([&] { self.get(); }, 0s);
    auto other = scheduler.schedule([&] { return scheduler.awaitTermination(1h); }, 0s);
    auto idle = scheduler.schedule([&] { return scheduler.awaitIdle(1h); }, 0s);
    scheduler.runDue();
    BOOST_CHECK_EXCEPTION(idle.get(), std::logic_error, mentions("itself"));
    BOOST_CHECK_EXCEPTION(self.get(), std::logic_error, mentions("itself"));
    BOOST_CHECK_EXCEPTION(other.get(), std::logic_error, mentions("itself"));
}

BOOST_AUTO_TEST_CASE(a_captures_destructor_may_call_the_scheduler) {
    int calls = 0;
    Future future;
    auto const task = [&] {
        return [capture = onDestruction([&] {
                    calls += future.cancel() ? 0 : 1;
                    (void)scheduler.pending();
                    if (calls == 2) scheduler.shutdown();
                })] {};
    };
    future = scheduler.schedule(task(), 1h);
    future.cancel();
    scheduler.scheduleAtFixedRate(task(), 1h, 1h);
    scheduler.schedule(task(), 1h);
    scheduler.shutdown();
    scheduler.shutdownNow();
    BOOST_TEST(calls == 3);
}

BOOST_AUTO_TEST_CASE(shutdown_refuses_new_tasks_cancels_periodic_ones_and_keeps_one_shots) {
    auto const periodic = scheduler.scheduleAtFixedRate(taskThatTakes(0s), 1s, 1s);
    scheduler.schedule(taskThatTakes(0s), 2s);
    auto const last = scheduler.schedule([] {}, 1h);
    BOOST_TEST(!scheduler.awaitTermination(1ms));
    scheduler.shutdown();
    BOOST_CHECK_THROW(scheduler.schedule([] {}, 0s), QueueClosed);
    BOOST_CHECK(periodic.state() == TaskState::cancelled);
    scheduler.runFor(3s);
    BOOST_TEST(starts == Values{2});

    BOOST_TEST(!scheduler.awaitTermination(0s));
    Call terminated([&] { return scheduler.awaitTermination(std::chrono::hours::max()); });
    last.cancel();
    BOOST_TEST(terminated.get());
}

BOOST_AUTO_TEST_CASE(it_is_terminated_once_it_is_shut_down_and_the_last_run_has_ended) {
    BOOST_TEST((!scheduler.isShutdown() && !scheduler.isTerminated()));
    BOOST_TEST(!scheduler.awaitTermination(1ms));
    auto last = scheduler.schedule([&] { return scheduler.isTerminated(); }, 1s);
    scheduler.shutdown();
    BOOST_TEST((scheduler.isShutdown() && !scheduler.isTerminated()));
    scheduler.runFor(1s);
    BOOST_TEST((!last.get() && scheduler.isTerminated()));
}

BOOST_AUTO_TEST_CASE(what_is_left_for_the_next_pass_can_be_cancelled) {
    Future left;
    auto const task = [&] {
        left = scheduler.schedule(taskThatTakes(0s), 0s);
        return scheduler.schedule(taskThatTakes(0s), 0s).cancel() && scheduler.shutdownNow() == 1U;
    };
    auto future = scheduler.schedule(task, 0s);
    BOOST_TEST((scheduler.runFor(1s) == 1U && future.get() && scheduler.isTerminated()));
    BOOST_CHECK(left.state() == TaskState::cancelled);
}

BOOST_AUTO_TEST_CASE(a_periodic_task_can_schedule_and_shut_down) {
    auto const task = [&] {
        scheduler.schedule(taskThatTakes(0s), 1s);
        scheduler.shutdown();
    };
    auto future = scheduler.scheduleWithFixedDelay(task, 1s, 1s);
    scheduler.runFor(5s);
    BOOST_TEST(starts == Values{2});
    BOOST_CHECK_THROW(future.get(), TaskCancelled);
}

BOOST_AUTO_TEST_CASE(shutdown_now_cancels_what_waits_and_stops_what_runs) {
    Scheduler threaded;
    auto running = threaded.schedule(
        [](std::stop_token const& stop) { waitUntil([&] { return stop.stop_requested(); }); }, 0s);
    auto waiting = threaded.schedule([] {}, 0s);
    threaded.scheduleAtFixedRate([] {}, 1h, 1h);
    waitUntil([&] { return running.state() == TaskState::running; });
    BOOST_TEST(threaded.shutdownNow() == 2U);
    BOOST_TEST(threaded.awaitTermination(patience));
    BOOST_CHECK(running.state() == TaskState::done);
    BOOST_CHECK_THROW(waiting.get(), TaskCancelled);
}

BOOST_AUTO_TEST_CASE(after_shutdown_the_destructor_lets_a_one_shot_run_on_time) {
    auto const due = Steady::now() + 20ms;
    example::ScheduledFuture<Steady::time_point> future;
    {
        example::Scheduler<> real;
        future = real.schedule(Steady::now, due);
        real.shutdown();
    }
    BOOST_CHECK(future.state() == TaskState::done && future.get() >= due);
}

BOOST_AUTO_TEST_CASE(destruction_is_prompt_and_leaves_no_future_hanging) {
    BOOST_CHECK(Scheduler(2).schedule([] {}, 1h).state() == TaskState::scheduled);
    Future const dropped = Scheduler(2).schedule([] {}, 1h);
    BOOST_CHECK(dropped.state() == TaskState::cancelled && !dropped.cancel());

    std::optional<Scheduler> threadless(std::in_place, 0U);
    Future const stranded = threadless->schedule([] {}, 1h);
    threadless->shutdown();
    threadless.reset();
    BOOST_CHECK(stranded.state() == TaskState::cancelled);
}

#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
BOOST_AUTO_TEST_CASE(destruction_ignores_a_pending_interruption) {
    Call destroyer([] {
        {
            Scheduler const threaded(2);
            while (!boost::this_thread::interruption_requested()) std::this_thread::yield();
        }
        return boost::this_thread::interruption_requested();
    });
    destroyer.thread().interrupt();
    BOOST_TEST(destroyer.get());
}
#endif

BOOST_AUTO_TEST_CASE(a_task_may_drop_the_last_reference_to_its_scheduler) {
    for (std::size_t const threads : {0U, 1U, 3U}) {
        auto owner = std::make_shared<Scheduler>(threads);
        Scheduler& owned = *owner;
        auto const other = owned.schedule([] {}, 1h);
        auto const future =
            owned.schedule([owner = std::move(owner)]() mutable { owner.reset(); }, 1s);
        ManualClock::advance(1s);
        if (threads == 0) owned.runDue();
        future.wait();
        BOOST_CHECK(future.state() == TaskState::done && other.state() == TaskState::cancelled);
    }
}

BOOST_AUTO_TEST_CASE(a_task_that_destroys_its_scheduler_after_shutdown_waits_for_the_one_shots) {
    auto owner = std::make_shared<Scheduler>(3);
    Scheduler& owned = *owner;
    std::atomic<bool> hasBegun = false;
    Future const later = owned.schedule([] {}, 2s);
    auto destroy = [&, owner = std::move(owner)]() mutable {
        owner->shutdown();
        hasBegun = true;
        owner.reset();
        return later.state() == TaskState::done;
    };
    auto future = owned.schedule(std::move(destroy), 1s);
    ManualClock::advance(1s);
    waitUntil([&] { return hasBegun.load(); });
    ManualClock::advance(1s);
    BOOST_TEST((future.waitFor(patience) && future.get()));
}

BOOST_AUTO_TEST_CASE(a_result_that_nobody_collects_may_own_the_scheduler) {
    std::atomic<bool> isGone = false;
    auto const destroy = [&](Scheduler* owned) {
        delete owned;
        isGone = true;
    };
    std::shared_ptr<Scheduler> owner(new Scheduler(3), destroy);
    Scheduler& owned = *owner;
    owned.schedule([owner = std::move(owner)] { return owner; }, 1s);
    ManualClock::advance(1s);
    waitUntil([&] { return isGone.load(); });
    BOOST_TEST(isGone.load());
}

BOOST_AUTO_TEST_CASE(a_shutdown_may_free_the_capture_that_owns_the_scheduler) {
    for (bool const now : {false, true}) {
        auto owner = std::make_shared<Scheduler>();
        Scheduler& owned = *owner;
        owned.scheduleAtFixedRate([owner = std::move(owner)] {}, 1h, 1h);
        Future const other =
            now ? owned.schedule([] {}, 2h) : owned.scheduleAtFixedRate([] {}, 2h, 1h);
        Call([&] { now ? void(owned.shutdownNow()) : owned.shutdown(); }).get();
        BOOST_CHECK(other.state() == TaskState::cancelled);
    }
}

BOOST_AUTO_TEST_CASE(every_capture_is_freed_before_one_that_owns_the_scheduler_joins_it) {
    for (auto const ownerDelay : {1h, 3h}) {
        auto owner = std::make_shared<Scheduler>();
        Scheduler& owned = *owner;
        std::promise<void> promise;
        Future const running = owned.schedule([f = promise.get_future()] { f.wait(); }, 0s);
        waitUntil([&] { return running.state() == TaskState::running; });
        if (ownerDelay < 2h) owned.schedule([kept = std::exchange(owner, nullptr)] {}, ownerDelay);
        owned.schedule([kept = std::move(promise)] {}, 2h);
        if (ownerDelay > 2h) owned.schedule([kept = std::exchange(owner, nullptr)] {}, ownerDelay);
        BOOST_TEST(Call([&] { return owned.shutdownNow(); }).get() == 2U);
        BOOST_CHECK(running.state() == TaskState::done);
    }
}

BOOST_AUTO_TEST_CASE(a_capture_that_a_shutdown_frees_finds_it_complete) {
    int complete = 0;
    Future const other = scheduler.schedule([] {}, 2h);
    for (auto const delay : {1h, 3h}) {
        auto check = onDestruction([&] {
            complete += scheduler.awaitTermination(0s) && other.state() == TaskState::cancelled;
        });
        scheduler.schedule([check = std::move(check)] {}, delay);
    }
    BOOST_TEST(scheduler.shutdownNow() == 3U);
    BOOST_TEST(complete == 2);
}

BOOST_AUTO_TEST_CASE(no_periodic_run_starts_after_shutdown) {
    for (int round = 0; round < 300; ++round) {
        std::atomic<int> runs = 0;
        example::Scheduler<> real;
        auto const future = real.scheduleWithFixedDelay([&] { ++runs; }, 0s, 1ns);
        while (runs == 0) std::this_thread::yield();
        real.shutdown();
        bool const underWay = future.state() == TaskState::running;
        int const before = runs;
        future.wait();
        BOOST_TEST(runs - before <= int{underWay});
    }
}

BOOST_AUTO_TEST_CASE(of_two_cancels_that_race_a_run_one_wins_and_no_run_starts_afterwards) {
    example::Scheduler<> real(2);
    for (int round = 0; round < 300; ++round) {
        std::atomic<int> runs = 0;
        auto const future = real.scheduleWithFixedDelay([&] { ++runs; }, 0s, 1ns);
        Call rival([&] { return future.cancel(); });
        bool const won = future.cancel();
        int const before = runs;
        future.wait();
        BOOST_TEST((won != rival.get() && runs - before <= 1));

        auto const once = real.schedule([&] { runs = -1; }, 0s);
        bool const isCancelled = once.cancel();
        BOOST_REQUIRE(real.awaitIdle(patience));
        BOOST_TEST((isCancelled == (runs != -1) && real.pending() == 0U));
    }
}

BOOST_AUTO_TEST_CASE(a_task_that_races_shutdown_is_refused_run_or_cancelled) {
    for (int round = 0; round < 100; ++round) {
        std::atomic<int> runs = 0;
        example::Scheduler<> real(2);
        Call producer([&] {
            std::vector<Future> oneShots;
            std::vector<Future> periodic;
            try {
                for (int i = 0; i < 2000; ++i) {
                    oneShots.push_back(real.schedule([&] { ++runs; }, 0s));
                    periodic.push_back(real.scheduleWithFixedDelay([] {}, 0s, 1h));
                }
            } catch (QueueClosed const&) { // NOLINT(bugprone-empty-catch): the expected end
            }
            for (Future const& future : periodic) future.wait();
            return std::ranges::count_if(oneShots, [](Future const& future) {
                return future.wait(), future.state() == TaskState::done;
            });
        });
        waitUntil([&] { return runs >= round; });
        if (round % 2 == 0)
            real.shutdown();
        else
            real.shutdownNow();
        auto const done = producer.get();
        BOOST_TEST(real.awaitTermination(patience));
        BOOST_TEST(done == runs);
    }
}

BOOST_AUTO_TEST_SUITE_END()
