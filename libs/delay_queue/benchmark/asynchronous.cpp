// Workloads for event loops: many waiting operations, and a pipeline of coroutines.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "harness.hpp"

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <atomic>
#include <deque>

namespace bench {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Element = boost::delay_queue::Timed<Count>;
using Queue = boost::delay_queue::DelayQueue<Element>;

struct Waiters {
    template <class Executor>
    void keepTaking(Executor const& executor) {
        asyncTake(executor, queue, [this, executor](error_code, std::optional<Element> element) {
            if (!element) return;
            keepTaking(executor);
            ++delivered;
        });
    }

    // The time from an offer until it is taken, during which `settle()` is called. Each follows a
    // pause, or else it would be a matter of luck whether a pool's threads have to be woken.
    template <class Settle>
    Figures measure(Settle settle) {
        constexpr Count count = 10'000;
        auto const round = [&] {
            Count total = 0;
            for (Count i = 0; i < count; ++i) {
                for (auto const end = Clock::now() + 30us; Clock::now() < end;) {}
                Count const before = delivered;
                Count const start = nowInTicks();
                queue.put({i, 0s});
                while (delivered == before) settle();
                total += nowInTicks() - start;
            }
            return total;
        };
        round();
        Figures figures{{"ns", double(round()) / count}};
        queue.close();
        return figures;
    }

    Queue queue;
    std::atomic<Count> delivered = 0;
};

// `choose(context, strand)` gives each waiter its executor.
template <class Context, class Choose>
Figures withWaiters(int count, Choose choose) {
    constexpr bool isPool = std::same_as<Context, asio::thread_pool>;
    Waiters waiters;
    Context context(isPool ? 2 : 1);
    auto const strand = asio::make_strand(context);
    for (int i = 0; i < count; ++i) waiters.keepTaking(choose(context, strand));
    if constexpr (isPool)
        return waiters.measure([] { std::this_thread::yield(); });
    else
        return waiters.measure([&] { context.poll(); });
}

template <class Context = asio::io_context, class Choose>
void addWaiters(std::string const& kind, Choose choose) {
    add("waiters " + kind, "one waiter", [=] { return withWaiters<Context>(1, choose); });
    add("waiters " + kind, "1,000 waiters", [=] { return withWaiters<Context>(1000, choose); });
}

#ifdef BOOST_ASIO_HAS_CO_AWAIT

// A coroutine produces elements with random delays, and waits while `capacity` are pending.
struct Pipeline {
    static constexpr Count count = 300'000;

    nanoseconds nextDelay() { return nanoseconds(random.below(longestDelay.count())); }

    template <class Produce>
    Figures measure(Produce produce) {
        asio::co_spawn(context, produce, asio::detached);
        Figures figures = timed(count, [&] { context.run(); });
        if (sum != count * (count - 1) / 2) throw std::logic_error("an element was lost");
        return figures;
    }

    std::size_t capacity;
    nanoseconds longestDelay;
    asio::io_context context{1};
    Random random{};
    Count sum = 0;
};

Figures pipelineWithQueue(Pipeline& pipeline) {
    Queue queue({.capacity = pipeline.capacity});
    auto const consume = [&]() -> asio::awaitable<void> {
        while (auto const lease = co_await asyncTakeLease(queue, asio::use_awaitable))
            pipeline.sum += lease->value;
    };
    asio::co_spawn(pipeline.context, consume, asio::detached);
    return pipeline.measure([&]() -> asio::awaitable<void> {
        for (Count i = 0; i < Pipeline::count; ++i)
            co_await asyncPut(queue, Element(i, pipeline.nextDelay()), asio::use_awaitable);
        queue.close();
    });
}

// The timers are reused. `await(timer, finish)` has `finish()` called once the timer expires.
template <class Await>
Figures pipelineWithTimers(Pipeline& pipeline, Await await) {
    std::deque<asio::steady_timer> timers;
    std::vector<asio::steady_timer*> unused;
    while (unused.size() < pipeline.capacity)
        unused.push_back(&timers.emplace_back(pipeline.context));
    asio::steady_timer room(pipeline.context, Clock::time_point::max());
    return pipeline.measure([&]() -> asio::awaitable<void> {
        error_code cancelled;
        for (Count i = 0; i < Pipeline::count; ++i) {
            if (unused.empty())
                co_await room.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
            asio::steady_timer* const timer = unused.back();
            unused.pop_back();
            timer->expires_after(pipeline.nextDelay());
            await(*timer, [&, timer, i] {
                pipeline.sum += i;
                unused.push_back(timer);
                room.cancel();
            });
        }
    });
}

template <class Finish>
asio::awaitable<void> finishAfter(asio::steady_timer& timer, Finish finish) {
    co_await timer.async_wait(asio::use_awaitable);
    finish();
}

void addPipeline(std::size_t capacity, nanoseconds longestDelay) {
    auto const addPeer = [&](char const* peer, Figures (*run)(Pipeline&)) {
        add("coroutines " + std::to_string(capacity), peer, [=] {
            Pipeline pipeline{capacity, longestDelay};
            return run(pipeline);
        });
    };
    addPeer("DelayQueue", pipelineWithQueue);
    addPeer("Asio", [](Pipeline& pipeline) {
        return pipelineWithTimers(pipeline, [&](asio::steady_timer& timer, auto finish) {
            asio::co_spawn(pipeline.context, finishAfter(timer, finish), asio::detached);
        });
    });
    addPeer("Asio, callbacks", [](Pipeline& pipeline) {
        return pipelineWithTimers(pipeline, [](asio::steady_timer& timer, auto finish) {
            timer.async_wait([finish](error_code) { finish(); });
        });
    });
}

#endif

void addAsynchronous() {
    using Any = asio::any_io_executor;
    auto const bare = [](auto& context, auto const&) { return context.get_executor(); };
    auto const strands = [](auto& context, auto const&) { return Any(asio::make_strand(context)); };
    addWaiters("context", bare);
    addWaiters("socket", [](auto& context, auto const&) {
        return asio::steady_timer(context).get_executor();
    });
    addWaiters("strand", [](auto&, auto const& strand) { return Any(strand); });
    addWaiters("strands", strands);
    addWaiters<asio::thread_pool>("pool", bare);
    addWaiters<asio::thread_pool>("pool-strands", strands);
#ifdef BOOST_ASIO_HAS_CO_AWAIT
    addPipeline(100, 0ns);
    addPipeline(10'000, 1ms);
#endif
}

Workloads const workloads(addAsynchronous);

} // namespace
} // namespace bench
