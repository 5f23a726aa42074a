// Workloads for timer services: cancelling timeouts, and running tasks.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "../../../example/scheduler/scheduler.hpp"
#include "queues.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/thread/executors/scheduled_thread_pool.hpp>

#include <latch>
#include <memory>

namespace bench {
namespace {

namespace asio = boost::asio;

constexpr Count steps = 1'000'000;
constexpr std::size_t eventLoopSize = 100'000;

// `renew(i, delay)` cancels timeout i, if there is one, and sets it anew. None ever expires.
template <class Renew>
Figures cancelAndAdd(Count size, Renew renew) {
    Random random;
    auto const step = [&](Count i) {
        renew(static_cast<std::size_t>(i), 1h + random.below(30'000'000) * 1us);
    };
    auto const churn = [&] {
        for (Count i = 0; i < steps; ++i) step(random.below(size));
    };
    for (Count i = 0; i < size; ++i) step(i);
    churn();
    return timed(steps, churn);
}

Figures cancelInQueue(Count size) {
    DelayQueue<Timed<std::size_t>> queue;
    std::jthread const consumer([&](std::stop_token const& stop) { (void)queue.take(stop); });
    std::vector<boost::delay_queue::Handle> handles(static_cast<std::size_t>(size));
    return cancelAndAdd(size, [&](std::size_t i, nanoseconds delay) {
        queue.remove(handles[i]);
        handles[i] = queue.offer({i, delay});
    });
}

Figures cancelInScheduler(Count size) {
    example::Scheduler<> scheduler;
    std::vector<std::optional<example::ScheduledFuture<void>>> futures(
        static_cast<std::size_t>(size));
    return cancelAndAdd(size, [&](std::size_t i, nanoseconds delay) {
        if (futures[i]) futures[i]->cancel();
        futures[i] = scheduler.schedule([] {}, delay);
    });
}

// Asio is at its best on one thread, with its timers reused.
Figures cancelInAsio(Count size) {
    asio::io_context context(1);
    std::vector<asio::steady_timer> timers;
    timers.reserve(static_cast<std::size_t>(size));
    for (Count i = 0; i < size; ++i) timers.emplace_back(context);
    Count calls = 0;
    return cancelAndAdd(size, [&](std::size_t i, nanoseconds delay) {
        timers[i].expires_after(delay);
        timers[i].async_wait([](boost::system::error_code const&) {});
        if (++calls % 256 == 0) context.poll(); // runs the cancelled handlers
    });
}

// One thread schedules tasks 0-1 ms ahead, and one worker runs them.
template <class Schedule>
Figures scheduleAndRun(Schedule schedule) {
    constexpr Count tasks = steps / 2;
    Random random;
    Count left = tasks;
    std::promise<void> done;
    auto const task = [&] {
        if (--left == 0) done.set_value();
    };
    return timed(tasks, [&] {
        for (Count i = 0; i < tasks; ++i) schedule(task, nanoseconds(random.below(1'000'000)));
        done.get_future().wait();
    });
}

// Rounds of 100,000 elements with past deadlines, delivered on an event loop. `start()` follows the
// calls to `offer(index, deadline)`. The first round warms up.
template <class Offer, class Start>
Figures onEventLoop(asio::io_context& context, Offer offer, Start start) {
    Random random;
    auto const round = [&] {
        for (std::size_t i = 0; i < eventLoopSize; ++i)
            offer(i, instant(random.below(1'000'000'000)));
        start();
        context.restart();
        context.run();
    };
    round();
    return timed(5 * eventLoopSize, [&] {
        for (int i = 0; i < 5; ++i) round();
    });
}

Figures eventLoopWithQueue() {
    asio::io_context context(1);
    std::optional<DelayQueue<Timed<Count>>> queue;
    auto const offer = [&](std::size_t index, Clock::time_point deadline) {
        if (index == 0) queue.emplace();
        queue->put({1, deadline});
    };
    return onEventLoop(context, offer, [&] {
        queue->close();
        takeAllAsync(context.get_executor(), *queue,
                     [](Count value) { benchmark::DoNotOptimize(value); });
    });
}

Figures eventLoopWithTimers() {
    asio::io_context context(1);
    std::vector<asio::steady_timer> timers;
    timers.reserve(eventLoopSize);
    auto const offer = [&](std::size_t index, Clock::time_point deadline) {
        if (index == 0) timers.clear();
        timers.emplace_back(context, deadline).async_wait([index](auto const&) {
            benchmark::DoNotOptimize(index);
        });
    };
    return onEventLoop(context, offer, [] {});
}

void addTimers() {
    add("event-loop", "asyncTake", eventLoopWithQueue);
    add("event-loop", "Asio", eventLoopWithTimers);
    for (Count const size : {1'000, 30'000, 1'000'000}) {
        std::string const workload = "cancel " + std::to_string(size);
        add(workload, "DelayQueue", [=] { return cancelInQueue(size); });
        add(workload, "Scheduler", [=] { return cancelInScheduler(size); });
        add(workload, "Asio", [=] { return cancelInAsio(size); });
    }
    add("run", "Scheduler", [] {
        example::Scheduler<> scheduler;
        return scheduleAndRun(
            [&](auto task, nanoseconds delay) { scheduler.schedule(task, delay); });
    });
    add("run", "Boost", [] {
        boost::executors::scheduled_thread_pool pool(1);
        return scheduleAndRun([&](auto task, nanoseconds delay) {
            pool.submit_after(task, boost::chrono::nanoseconds(delay.count()));
        });
    });
    add("run", "Asio", [] {
        asio::io_context context(1);
        std::jthread worker;
        auto const work = asio::make_work_guard(context);
        worker = std::jthread([&] { context.run(); });
        return scheduleAndRun([&](auto task, nanoseconds delay) {
            auto timer = std::make_unique<asio::steady_timer>(context, delay);
            asio::steady_timer& waiting = *timer;
            waiting.async_wait([task, timer = std::move(timer)](auto const&) { task(); });
        });
    });
}

Workloads const workloads(addTimers);

} // namespace
} // namespace bench
