// asyncTake, alone and beside blocked threads.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/elements.hpp"
#include "support/threads.hpp"

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#if BOOST_VERSION >= 107700
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#endif

#include <algorithm>
#include <atomic>

using namespace test;
namespace asio = boost::asio;
using boost::system::error_code;

namespace {

constexpr int aborted = -2;

struct Loop {
    auto record() {
        return [this](error_code error, auto const& element) {
            seen.push_back(error == asio::error::operation_aborted ? aborted : valueOf(element));
        };
    }

    // Starts an operation, and runs it until it has to wait.
    template <class Queue>
    void waitOn(Queue& queue) {
        asyncTake(context->get_executor(), queue, record());
        context->poll();
    }

    void run() {
        Call([this] { context->run(); }).get();
    }

    Values seen;
    std::optional<asio::io_context> context{std::in_place};
};

// Takes until the queue is drained.
template <class Executor>
void keepTaking(Executor const& executor, SteadyQueue& queue,
                std::function<void(Timed<int> const&)> const& use) {
    asyncTake(executor, queue,
              [executor, &queue, &use](error_code, std::optional<Timed<int>> element) {
                  if (!element) return;
                  use(*element);
                  keepTaking(executor, queue, use);
              });
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(async_take, Loop)

BOOST_AUTO_TEST_CASE(the_element_stays_queued_until_its_handler_runs) {
    ManualQueue queue;
    queue.put({1, 0s});
    asyncTake(context->get_executor(), queue, record());
    BOOST_TEST((seen.empty() && queue.size() == 1U));
    context->run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(it_keeps_the_context_running_and_does_not_poll) {
    SteadyQueue queue;
    waitOn(queue);
    BOOST_TEST(context->run_for(20ms) == 0U);
    BOOST_TEST(!context->stopped());
    queue.put({1, 1h});
    queue.put({2, 1ms});
    run();
    BOOST_TEST(seen == Values{2});
}

BOOST_AUTO_TEST_CASE(a_users_own_type_is_delivered_when_it_is_due) {
    DelayQueue<std::unique_ptr<Job<>>> queue({.recheck = 1ms});
    queue.put(std::make_unique<Job<>>(1, 1h));
    waitOn(queue);
    context->run_for(5ms);
    BOOST_TEST(seen.empty());
    ManualClock::advance(1h);
    run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(the_manual_clock_and_the_close_release_every_operation) {
    ManualQueue queue({.recheck = 24h});
    queue.put({1, 1h});
    queue.put({2, 1h});
    for (int i = 0; i < 4; ++i) waitOn(queue);
    queue.close();
    ManualClock::advance(1h);
    run();
    BOOST_TEST(seen == (Values{1, 2, -1, -1}));
}

BOOST_AUTO_TEST_CASE(it_completes_on_the_handlers_own_executor) {
    SteadyQueue queue;
    queue.put({1, 2ms});
    auto const strand = asio::make_strand(*context);
    bool onStrand = false;
    asyncTake(queue, asio::bind_executor(strand, [&](error_code, auto const& element) {
                  onStrand = element && strand.running_in_this_thread();
              }));
    run();
    BOOST_TEST(onStrand);
}

BOOST_AUTO_TEST_CASE(it_works_with_use_future) {
    SteadyQueue queue;
    queue.put({1, 0s});
    queue.put({2, 2ms});
    auto first = asyncTake(context->get_executor(), queue, asio::use_future);
    BOOST_CHECK(first.wait_for(20ms) == std::future_status::timeout); // no other thread runs it
    run();
    BOOST_TEST(valueOf(first.get()) == 1);
    BOOST_TEST(valueOf(asyncTake(queue, asio::use_future).get()) == 2);
}

#ifdef BOOST_ASIO_HAS_CO_AWAIT
BOOST_AUTO_TEST_CASE(it_works_in_a_coroutine) {
    SteadyQueue queue;
    for (int const id : {2, 1}) queue.put({id, Steady::time_point() + id * 1ns});
    queue.put({3, 2ms});
    queue.close();
    auto const consume = [&]() -> asio::awaitable<void> {
        while (auto element = co_await asyncTake(queue, asio::use_awaitable))
            seen.push_back(element->value);
    };
    auto done = asio::co_spawn(*context, consume, asio::use_future);
    run();
    done.get();
    BOOST_TEST(seen == (Values{1, 2, 3}));
}
#endif

#if BOOST_VERSION >= 107700
BOOST_AUTO_TEST_CASE(a_cancelled_operation_loses_nothing_and_its_follower_takes_over) {
    for (bool const waiting : {false, true}) {
        SteadyQueue queue;
        asio::cancellation_signal signal;
        asyncTake(context->get_executor(), queue,
                  asio::bind_cancellation_slot(signal.slot(), record()));
        asyncTake(context->get_executor(), queue, record());
        if (waiting) context->poll();
        queue.put({1, 0s});
        signal.emit(asio::cancellation_type::total);
        run();
        context->restart();
    }
    BOOST_TEST(seen == (Values{aborted, 1, aborted, 1}));
}
#endif

BOOST_AUTO_TEST_CASE(a_stopped_context_strands_neither_a_thread_nor_another_context) {
    SteadyQueue queue;
    waitOn(queue);
    context->stop();
    auto take = blockedTake(queue);
    queue.put({1, 2ms});
    BOOST_TEST(take.get() == 1);

    Loop other;
    other.waitOn(queue);
    queue.put({2, 2ms});
    other.run();
    BOOST_TEST((other.seen == Values{2} && seen.empty()));
}

BOOST_AUTO_TEST_CASE(a_context_can_be_destroyed_while_elements_arrive) {
    for (int round = 0; round < 200; ++round) {
        SteadyQueue queue;
        for (int i = 0; i < 3; ++i) waitOn(queue);
        asyncTake(context->get_executor(), queue, record());
        Call producer([&] {
            for (int i = 0; i < 50; ++i) queue.put({i, 1h - i * 1s});
        });
        waitUntil([&] { return round % 2 == 0 || !queue.empty(); });
        context.emplace();
        producer.get();
        BOOST_TEST((queue.size() == 50U && !hasWaiters(queue)));
    }
    BOOST_TEST(seen.empty());
}

BOOST_AUTO_TEST_CASE(destroying_the_queue_aborts_its_operations) {
    {
        ManualQueue queue;
        waitOn(queue);
        asyncTake(context->get_executor(), queue, record());
    }
    run();
    BOOST_TEST(seen == (Values{aborted, aborted}));
}

BOOST_AUTO_TEST_CASE(the_queue_can_be_destroyed_while_a_running_context_sleeps_on_it) {
    for (int round = 0; round < 100; ++round) {
        std::optional<SteadyQueue> queue(std::in_place);
        waitOn(*queue);
        Call const loop([&] { context->run(), context->restart(); });
        queue.reset();
    }
    BOOST_TEST(seen == Values(100, aborted));
}

BOOST_AUTO_TEST_CASE(an_operation_on_a_legacy_strand_ends_with_its_context) {
    SteadyQueue queue;
    asyncTake(queue, asio::bind_executor(asio::io_context::strand(*context), record()));
    context->poll();
    context.reset();
    BOOST_TEST(!hasWaiters(queue));
}

BOOST_AUTO_TEST_CASE(a_busy_strand_holds_up_no_other) {
    SteadyQueue queue;
    asio::any_io_executor const busy = asio::make_strand(*context);
    asio::any_io_executor const free = asio::make_strand(*context);
    std::atomic<bool> served = false;
    asyncTake(busy, queue, [](error_code, auto const&) {});
    asyncTake(free, queue, [&](error_code, auto const&) { served = true; });
    context->poll();
    asio::post(busy, [&] {
        queue.put({1, 0s});
        queue.close();
        waitUntil([&] { return served.load(); });
    });
    Call const second([&] { context->run(); });
    run();
    BOOST_TEST(queue.isDrained());
}

BOOST_AUTO_TEST_CASE(of_the_operations_on_one_context_only_one_is_woken) {
    SteadyQueue queue;
    for (int i = 0; i < 3; ++i) {
        asyncTake(context->get_executor(), queue, record());
        asyncTake(queue,
                  asio::bind_executor(asio::any_io_executor(context->get_executor()), record()));
    }
    std::size_t const toStartSix = context->poll();
    queue.put({1, 1h});
    BOOST_TEST(context->poll() * 3 <= toStartSix);
}

BOOST_AUTO_TEST_CASE(an_offer_between_the_look_and_the_wait_is_noticed) {
    SteadyQueue queue;
    detail::AsioWaiter waiter(detail::CoreAccess::core(queue), nullptr);
    std::optional<detail::Instant> until;
    BOOST_TEST(!waiter.attempt(until, [&] { return context->get_executor(); }));
    queue.put({1, 0s});
    waiter.sleep(until.value(), [&](error_code) { seen.push_back(1); });
    run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(an_exception_leaves_run_and_the_element_stays) {
    DelayQueue<Scripted> queue;
    int failures = 1;
    queue.put({1, [&] { return failures-- > 0 ? throw std::range_error("delay") : 0ns; }});
    asyncTake(context->get_executor(), queue, record());
    asyncTake(context->get_executor(), queue, record());
    BOOST_CHECK_THROW(context->run(), std::range_error);
    run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(operations_and_threads_share_elements_exactly_once_and_never_early) {
    SteadyQueue queue({.capacity = 32});
    std::vector<std::atomic<int>> delivered(20'000);
    std::function<void(Timed<int> const&)> const use = [&](Timed<int> const& element) {
        delivered[static_cast<std::size_t>(element.value)] += element.getDelay() <= 0s ? 1 : 2;
    };
    asio::thread_pool pool(2);
    for (int i = 0; i < 3; ++i) keepTaking(pool.get_executor(), queue, use);
    keepTaking(context->get_executor(), queue, use);
    {
        Call const loop([&] { context->run(); });
        Call const thread([&] {
            while (auto const element = queue.take()) use(*element);
        });
        for (int i = 0; i < 20'000; ++i) queue.put({i, (i % 7) * 30us});
        queue.close();
    }
    pool.join();
    BOOST_TEST(std::count(delivered.begin(), delivered.end(), 1) == 20'000);
}

BOOST_AUTO_TEST_SUITE_END()
