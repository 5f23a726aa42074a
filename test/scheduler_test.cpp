// The example scheduler: when its tasks run, and what they return.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/scheduler.hpp"

#include <ctime>
#include <functional>
#include <memory>

using namespace test;

template <class Clock>
concept CanRunFor = requires(example::Scheduler<Clock> scheduler) { scheduler.runFor(1s); };
static_assert(CanRunFor<ManualClock> && !CanRunFor<Steady>);

BOOST_FIXTURE_TEST_SUITE(timing, Simulation)

BOOST_AUTO_TEST_CASE(a_one_shot_runs_once_on_time_and_gives_its_result) {
    auto future = scheduler.schedule([] { return std::string("result"); }, 2s);
    BOOST_CHECK(future.state() == TaskState::scheduled && future.getDelay() == 2s);
    ManualClock::advance(2s - 1ns);
    BOOST_TEST(scheduler.runDue() == 0U);
    BOOST_TEST((scheduler.pending() == 1U && !future.waitFor(1ms)));
    ManualClock::advance(1ns);
    BOOST_TEST(scheduler.runDue() == 1U);
    BOOST_CHECK(future.state() == TaskState::done && future.waitFor(0s) && !future.cancel());
    BOOST_TEST((future.get() == "result" && future.get() == "result"));
}

BOOST_AUTO_TEST_CASE(tasks_and_results_may_be_move_only) {
    auto future =
        scheduler.schedule([owned = std::make_unique<int>(7)](
                               std::stop_token const&) mutable { return std::move(owned); },
                           ManualClock::now());
    scheduler.runDue();
    BOOST_TEST(*future.get() == 7);
    BOOST_CHECK_THROW(future.get(), std::future_error);
    BOOST_CHECK_THROW(Future().wait(), std::future_error);
}

BOOST_AUTO_TEST_CASE(a_result_may_be_a_container_of_move_only_values) {
    auto future = scheduler.schedule([] { return std::vector<std::unique_ptr<int>>(2); }, 0s);
    scheduler.runDue();
    BOOST_TEST(future.get().size() == 2U);
}

BOOST_AUTO_TEST_CASE(only_one_copy_of_a_future_gets_a_move_only_result) {
    struct Slow {
        Slow() = default;
        Slow(Slow&& /*other*/) noexcept { std::this_thread::sleep_for(5ms); }
    };
    auto const future = scheduler.schedule([] { return Slow(); }, 0s);
    scheduler.runDue();
    auto const gets = [copy = future]() mutable {
        try {
            return copy.get(), true;
        } catch (std::future_error const&) {
            return false;
        }
    };
    std::array calls{Call(gets), Call(gets)};
    BOOST_TEST(calls[0].get() != calls[1].get());
}

BOOST_AUTO_TEST_CASE(a_handler_may_return_nothing) {
    Scheduler tolerant(0, [&](std::exception_ptr const&) { ++errors; });
    tolerant.scheduleAtFixedRate([] { throw std::range_error("task"); }, 1s, 1s);
    ManualClock::advance(2s);
    tolerant.runDue();
    BOOST_TEST(errors == 2);
}

BOOST_AUTO_TEST_CASE(equal_times_run_in_the_order_scheduled_with_their_futures_dropped) {
    Values order;
    for (int const id : {1, 2, 3}) scheduler.schedule([&, id] { order.push_back(id); }, 1s);
    scheduler.runFor(1s);
    BOOST_TEST(order == (Values{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(an_overrunning_fixed_rate_task_runs_back_to_back) {
    scheduler.scheduleAtFixedRate(taskThatTakes(4s), 1s, 2s);
    scheduler.runFor(10s);
    BOOST_TEST(starts == (Values{1, 5, 9}));
}

BOOST_AUTO_TEST_CASE(a_fixed_rate_counts_from_the_first_run) {
    scheduler.scheduleAtFixedRate(taskThatTakes(1s), 1s, 3s);
    scheduler.runFor(9s);
    BOOST_TEST(starts == (Values{1, 4, 7}));
}

BOOST_AUTO_TEST_CASE(a_fixed_delay_counts_from_the_end_of_the_last_run) {
    scheduler.scheduleWithFixedDelay(taskThatTakes(2s), 1s, 3s);
    scheduler.runFor(12s);
    BOOST_TEST(starts == (Values{1, 6, 11}));
}

BOOST_AUTO_TEST_CASE(skip_goes_on_at_the_first_phase_point_after_the_run) {
    scheduler.scheduleAtFixedRate(taskThatTakes(4s), 1s, 3s, Missed::skip);
    scheduler.runFor(14s);
    BOOST_TEST(starts == (Values{1, 7, 13}));
}

BOOST_AUTO_TEST_CASE(an_overrunning_task_starves_nobody) {
    scheduler.scheduleAtFixedRate([] { ManualClock::advance(10s); }, 0s, 1ms);
    scheduler.schedule(taskThatTakes(0s), 5s);
    scheduler.runFor(30s);
    BOOST_TEST(starts == Values{10});
}

BOOST_AUTO_TEST_CASE(after_a_jump_of_ten_periods_only_catch_up_makes_ten_runs) {
    Values runs(3);
    scheduler.scheduleAtFixedRate([&] { ++runs[0]; }, 1s, 1s);
    scheduler.scheduleAtFixedRate([&] { ++runs[1]; }, 1s, 1s, Missed::skip);
    scheduler.scheduleWithFixedDelay([&] { ++runs[2]; }, 1s, 1s);
    ManualClock::advance(10s);
    scheduler.runDue();
    BOOST_TEST(runs == (Values{10, 1, 1}));
}

BOOST_AUTO_TEST_CASE(late_runs_cause_no_drift) {
    auto const future = scheduler.scheduleAtFixedRate([] {}, start + 1s, 1s);
    for (int i = 0; i < 1000; ++i) {
        ManualClock::advance(future.getDelay() + 7ms);
        BOOST_REQUIRE_EQUAL(scheduler.runDue(), 1U);
    }
    BOOST_CHECK(ManualClock::now() + future.getDelay() == start + 1s + 1000 * 1s);
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_refused) {
    auto const task = [] {};
    for (auto const period : {0.0s, -1.0s, std::chrono::duration<long double>(notANumber)}) {
        BOOST_CHECK_THROW(scheduler.scheduleAtFixedRate(task, 0s, period), std::invalid_argument);
        BOOST_CHECK_THROW(scheduler.scheduleWithFixedDelay(task, 0s, period),
                          std::invalid_argument);
    }
    BOOST_CHECK_THROW(scheduler.schedule(task, notANumber), std::invalid_argument);
    BOOST_CHECK_THROW(Scheduler(0, nullptr), std::invalid_argument);
    BOOST_TEST(scheduler.pending() == 0U);
}

BOOST_AUTO_TEST_CASE(an_empty_task_or_handler_is_refused) {
    void (*const null)() = nullptr;
    std::function<void()> const empty;
    std::function<int(std::stop_token)> const emptyWithToken;
    auto const why = mentions("empty");
    BOOST_CHECK_EXCEPTION(scheduler.schedule(null, 0s), std::invalid_argument, why);
    BOOST_CHECK_EXCEPTION(scheduler.schedule(empty, 0s), std::invalid_argument, why);
    BOOST_CHECK_EXCEPTION(scheduler.schedule(emptyWithToken, 0s), std::invalid_argument, why);
    BOOST_CHECK_THROW(scheduler.schedule(std::packaged_task<int()>(), 0s), std::invalid_argument);
    BOOST_CHECK_THROW(scheduler.scheduleAtFixedRate(null, 0s, 1s), std::invalid_argument);
    BOOST_CHECK_THROW(scheduler.scheduleWithFixedDelay(empty, 0s, 1s), std::invalid_argument);
    BOOST_CHECK_THROW(Scheduler(0, std::function<void(std::exception_ptr)>()),
                      std::invalid_argument);
    BOOST_TEST(scheduler.pending() == 0U);

    scheduler.schedule(std::function<void()>(taskThatTakes(0s)), 0s);
    BOOST_TEST((scheduler.runDue() == 1U && errors == 0));
}

BOOST_AUTO_TEST_CASE(the_longest_period_runs_once_and_holds_nothing_up) {
    auto const longest = std::chrono::hours::max();
    scheduler.scheduleAtFixedRate(taskThatTakes(0s), std::chrono::hours::min(), longest);
    scheduler.scheduleAtFixedRate(taskThatTakes(0s), ManualClock::time_point::min(), longest,
                                  Missed::skip);
    scheduler.scheduleWithFixedDelay(taskThatTakes(0s), 1s, longest);
    scheduler.schedule(taskThatTakes(0s), 2s);
    scheduler.runFor(5s);
    BOOST_TEST(starts == (Values{0, 0, 1, 2}));
}

BOOST_AUTO_TEST_CASE(a_one_shots_exception_reaches_the_handler_and_the_future) {
    auto future = scheduler.schedule([]() -> int { throw std::range_error("task"); }, 0s);
    scheduler.runDue();
    BOOST_CHECK(errors == 1 && future.state() == TaskState::failed);
    BOOST_CHECK_THROW(future.get(), std::range_error);
}

BOOST_AUTO_TEST_CASE(a_periodic_task_outlives_its_exception_until_the_handler_says_no) {
    int runs = 0;
    auto const throwsOnEvenRuns = [&] {
        if (++runs % 2 == 0) throw std::range_error("task");
    };
    auto future = scheduler.scheduleAtFixedRate(throwsOnEvenRuns, 1s, 1s);
    scheduler.scheduleAtFixedRate(taskThatTakes(0s), 1s, 2s);
    scheduler.runFor(3s);
    BOOST_TEST((runs == 3 && errors == 1));
    goOn = false;
    scheduler.runFor(3s);
    BOOST_TEST((runs == 4 && errors == 2));
    BOOST_TEST(starts == (Values{1, 3, 5}));
    BOOST_CHECK_THROW(future.get(), std::range_error);
}

BOOST_AUTO_TEST_CASE(a_handler_that_throws_is_printed_and_kills_no_worker) {
    std::ostringstream printed;
    auto* const original = std::cerr.rdbuf(printed.rdbuf());
    Scheduler threaded(1,
                       [](std::exception_ptr const&) -> bool { throw std::range_error("second"); });
    threaded.schedule([] { throw std::range_error("first"); }, 0s);
    int const result = threaded.schedule([] { return 1; }, 0s).get();
    std::cerr.rdbuf(original);
    BOOST_TEST(result == 1);
    BOOST_TEST(printed.str().contains("first"));
    BOOST_TEST(printed.str().contains("second"));
}

BOOST_AUTO_TEST_CASE(workers_run_side_by_side_but_a_task_never_overlaps_itself) {
    boost::latch together(3);
    std::atomic<int> inside = 0;
    std::atomic<int> overlaps = 0;
    std::atomic<int> runs = 0;
    Scheduler threaded(3);
    for (int i = 0; i < 3; ++i) threaded.schedule([&] { together.count_down_and_wait(); }, 0s);
    auto const periodic = [&] {
        overlaps += inside++;
        std::this_thread::yield();
        --inside;
        ++runs;
    };
    threaded.scheduleAtFixedRate(periodic, 1s, 1s);
    ManualClock::advance(500s);
    waitUntil([&] { return runs == 500; });
    BOOST_TEST(overlaps == 0);
}

BOOST_AUTO_TEST_CASE(the_longest_waits_sleep_and_return) {
    auto future = scheduler.schedule([] { return 1; }, 1s);
    Call got([future]() mutable { return future.get(); });
    Call waited([future] { return future.waitFor(std::chrono::hours::max()); });
    Call terminated([&] { return scheduler.awaitTermination(nanoseconds::max()); });
#ifndef _WIN32 // where clock() is not CPU time
    std::clock_t const before = std::clock();
    std::this_thread::sleep_for(200ms);
    BOOST_TEST(std::clock() - before < CLOCKS_PER_SEC / 10);
#endif
    scheduler.runFor(1s);
    scheduler.shutdown();
    BOOST_TEST((got.get() == 1 && waited.get() && terminated.get()));
}

BOOST_AUTO_TEST_CASE(a_task_that_schedules_itself_runs_once_in_each_pass) {
    for (auto const when : {start, ManualClock::time_point::min()}) {
        Scheduler own(0);
        std::function<void()> const again = [&] { own.schedule(again, when); };
        own.schedule(again, 0s);
        for (int pass = 0; pass < 3; ++pass) BOOST_TEST(own.runDue() == 1U);
        BOOST_TEST(own.runFor(0s) == 1U);
        own.schedule([] {}, 1s);
        BOOST_TEST(own.runFor(5s) == 4U); // at 0 s, both at 1 s, and at 5 s
        BOOST_TEST(own.pending() == 1U);
    }
}

BOOST_AUTO_TEST_CASE(a_pass_makes_missed_runs_and_leaves_new_tasks_in_order) {
    Values order;
    int runs = 0;
    auto const periodic = [&] {
        int const id = ++runs;
        auto const added = scheduler.schedule([&, id] { order.push_back(id); }, 0s);
        BOOST_CHECK(added.getDelay() == 0s && scheduler.pending() == std::size_t(id));
    };
    scheduler.scheduleAtFixedRate(periodic, 1s, 1s);
    ManualClock::advance(3s);
    BOOST_TEST((scheduler.runDue() == 3U && order.empty()));
    BOOST_TEST(scheduler.runDue() == 3U);
    BOOST_TEST(order == (Values{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_pass_makes_missed_runs_on_a_real_clock_too) {
    example::Scheduler<> real(0);
    real.scheduleAtFixedRate([] {}, Steady::now() - 10ms, 1ms);
    BOOST_TEST(real.runDue() >= 11U);
}

BOOST_AUTO_TEST_CASE(a_pass_ends_when_its_task_schedules_through_another_scheduler) {
    Scheduler inner(0);
    std::function<void()> const again = [&] {
        inner.schedule([&] { scheduler.schedule(again, 0s); }, 0s);
        BOOST_TEST(inner.runDue() == 1U);
    };
    scheduler.schedule(again, 0s);
    BOOST_TEST((scheduler.runDue() == 1U && scheduler.runDue() == 1U));
}

BOOST_AUTO_TEST_CASE(run_for_stops_the_clock_at_each_due_time) {
    std::function<void()> const rearm = [&] {
        taskThatTakes(0s)();
        scheduler.schedule(rearm, 2s);
    };
    scheduler.schedule(rearm, 2s);
    BOOST_TEST(scheduler.runFor(7s) == 3U);
    BOOST_TEST(starts == (Values{2, 4, 6}));
    BOOST_CHECK(ManualClock::now() == start + 7s);
    BOOST_TEST(scheduler.runFor(1s) == 1U);
}

BOOST_AUTO_TEST_CASE(run_for_leaves_the_clock_alone_if_it_cannot_step) {
    BOOST_TEST(scheduler.runFor(-1s) == 0U);
    BOOST_CHECK_THROW(scheduler.runFor(notANumber), std::invalid_argument);
    BOOST_CHECK_THROW(scheduler.runFor(std::chrono::hours::max()), std::overflow_error);
    BOOST_CHECK_EXCEPTION(Scheduler(1).runFor(1s), std::logic_error, mentions("threads"));
    BOOST_CHECK(ManualClock::now() == start);
}

BOOST_AUTO_TEST_CASE(a_scheduler_runs_on_a_clock_of_its_own) {
    using OwnClock = BasicManualClock<struct Own>;
    example::Scheduler<OwnClock> own(0);
    auto const begun = OwnClock::now();
    auto future = own.schedule(OwnClock::now, 2s);
    scheduler.schedule(taskThatTakes(0s), 2s);
    BOOST_TEST((own.runFor(3s) == 1U && scheduler.runDue() == 0U));
    BOOST_CHECK(future.get() == begun + 2s);
}

BOOST_AUTO_TEST_CASE(await_idle_makes_a_test_with_workers_exact) {
    std::atomic<int> runs = 0;
    boost::latch release(1);
    Scheduler threaded(3);
    threaded.scheduleAtFixedRate([&] { threaded.schedule([&] { ++runs; }, 0s); }, 1s, 1s);
    for (int step = 1; step <= 100; ++step) {
        ManualClock::advance(2s);
        BOOST_REQUIRE(threaded.awaitIdle(patience));
        BOOST_REQUIRE_EQUAL(runs.load(), 2 * step);
    }
    threaded.schedule([&] { release.wait(); }, 0s);
    BOOST_TEST(!threaded.awaitIdle(2ms));
    release.count_down();
    BOOST_TEST(threaded.awaitIdle(patience));
}

BOOST_AUTO_TEST_SUITE_END()
