// The asynchronous operations, alone and beside blocked threads.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/allocator.hpp"
#include "support/elements.hpp"
#include "support/on_sync.hpp"
#include "support/threads.hpp"

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#if BOOST_VERSION >= 107700
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#endif

#if BOOST_VERSION >= 108600
#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/cancel_after.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#endif

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <random>

using namespace test;
namespace asio = boost::asio;
using boost::system::error_code;

namespace {

using Executor = asio::any_io_executor;

// What a handler saw, besides a value. A put records one of these, and then what was refused.
constexpr int nothing = -1;
constexpr int aborted = -2;
constexpr int failed = -3;
constexpr int accepted = -4;

struct Record {
    template <class Result>
    void operator()(error_code error, Result const& result) const {
        seen->push_back(error ? codeOf(error) : valueOf(result));
    }

    template <class E>
    void operator()(error_code error, Handle handle, std::optional<E> const& refused) const {
        seen->push_back(error ? codeOf(error) : handle ? accepted : nothing);
        if (refused) seen->push_back(valueOf(refused));
    }

    static int codeOf(error_code error) {
        return error == asio::error::operation_aborted ? aborted : failed;
    }

    Values* seen;
};

struct RecordWithAllocator : Record {
    using allocator_type = Accounted<char>;
    [[nodiscard]] allocator_type get_allocator() const noexcept { return allocator_type(*account); }

    Account* account;
};

struct Loop {
    Record record() { return {&seen}; }
    Executor executor() { return context->get_executor(); }

    // Starts an operation, and runs it until it has to wait.
    template <class Queue>
    void waitOn(Queue& queue) {
        asyncTake(executor(), queue, record());
        context->poll();
    }

    void run() {
        Call([this] { context->run(); }).get();
        context->restart();
    }

    Values seen;
    std::optional<asio::io_context> context{std::in_place};
};

using Use = std::function<void(Timed<int> const&)>;

// Takes until the queue is drained.
void keepTaking(Executor const& executor, SteadyQueue& queue, Use const& use) {
    asyncTake(executor, queue,
              [executor, &queue, &use](error_code, std::optional<Timed<int>> element) {
                  if (!element) return;
                  use(*element);
                  keepTaking(executor, queue, use);
              });
}

// It belongs to no context, and runs a function where it is told to.
struct Foreign {
    template <class F>
    void execute(F f) const {
        ++*depth;
        f();
        --*depth;
    }

    bool operator==(Foreign const&) const = default;

    int* depth;
};

// It belongs to no context, and leaves it to the test to run or drop what it is given.
struct Shelf {
    template <class F>
    void execute(F f) const {
        functions->emplace_back([shared = std::make_shared<F>(std::move(f))] { (*shared)(); });
    }

    bool operator==(Shelf const&) const = default;

    std::vector<std::function<void()>>* functions;
};

#ifdef __linux__
auto threadCount() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}
#endif

// While it is on, making a timer fails as it does in a process that can open no more files.
struct TimerFault : asio::execution_context::service {
    explicit TimerFault(asio::execution_context& owner) : service(owner) {}
    void shutdown() override {}

    static inline asio::execution_context::id id;
    bool isOn = false;
};

} // namespace

template <>
struct detail::TimerFor<detail::ThreadSync> {
    struct type : TimerFor<void>::type {
        explicit type(AnyThreadOf executor) : TimerFor<void>::type(executor) {
            if (asio::use_service<TimerFault>(*executor.context).isOn)
                throw boost::system::system_error(asio::error::no_descriptors);
        }
    };
};

BOOST_FIXTURE_TEST_SUITE(asynchronous, Loop)

BOOST_AUTO_TEST_CASE(the_element_stays_queued_until_its_handler_runs) {
    ManualQueue queue;
    queue.put({1, 0s});
    asyncTake(executor(), queue, record());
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

#ifdef __linux__
BOOST_AUTO_TEST_CASE(no_thread_is_started_if_an_executor_is_given) {
    auto const before = threadCount();
    SteadyQueue queue;
    auto future = asyncTake(executor(), queue, asio::use_future);
    asyncTake(executor(), queue, asio::bind_executor(asio::system_executor(), record()));
    queue.put({1, 1ms});
    queue.put({2, 2ms});
    context->run();
    BOOST_TEST(valueOf(future.get()) + seen.at(0) == 3);
    BOOST_TEST(threadCount() <= before);
}
#endif

BOOST_AUTO_TEST_CASE(a_handlers_executor_need_not_have_a_context) {
    SteadyQueue queue;
    int depth = 0;
    asyncTake(executor(), queue,
              asio::bind_executor(Foreign{&depth}, [&](error_code, auto const& element) {
                  seen = {valueOf(element), depth};
              }));
    queue.put({7, 1ms});
    run();
    BOOST_TEST(seen == (Values{7, 1}));
}

BOOST_AUTO_TEST_CASE(an_operation_that_its_executor_drops_hands_its_turn_on) {
    SteadyQueue queue;
    std::vector<std::function<void()>> shelved;
    queue.put({9, 1h}); // so that they wait from the start
    for (int i = 0; i < 2; ++i)
        asyncTake(executor(), queue, asio::bind_executor(Shelf{&shelved}, record()));
    queue.put({1, 0s});
    auto const next = [&] {
        while (shelved.empty()) Call([this] { context->run_one(); }).get();
        return std::exchange(shelved, {}).at(0);
    };
    next();
    next()();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(it_is_work_for_the_given_context_and_for_the_handlers) {
    SteadyQueue queue;
    Loop other;
    asyncTake(executor(), queue, asio::bind_executor(other.executor(), record()));
    context->poll();
    other.context->poll();
    BOOST_TEST((!context->stopped() && !other.context->stopped()));
    queue.put({1, 0s});
    other.run();
    BOOST_TEST(seen == Values{1});
    run();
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
        asyncTake(executor(), queue, record());
        if (waiting) context->poll();
        queue.put({1, 0s});
        signal.emit(asio::cancellation_type::total);
        run();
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
        asyncTake(executor(), queue, record());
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
        asyncTake(executor(), queue, record());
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

BOOST_AUTO_TEST_CASE(operations_that_are_started_as_a_context_shuts_down_end_with_it) {
    SteadyQueue queue;
    queue.put({1, 1h});
    Executor const own = executor();
    auto const whenDropped = [](auto f) { return [_ = onDestruction(f)](auto&&...) {}; };
    auto const third = [&] { asyncTake(own, queue, record()); };
    auto const second = [&] { asio::post(own, whenDropped(third)); };
    auto const first = [&] { asyncTake(own, queue, whenDropped(second)); };
    waitOn(queue);
    asio::post(own, whenDropped(first));
    context.reset();
    BOOST_TEST((seen.empty() && !hasWaiters(queue)));
}

BOOST_AUTO_TEST_CASE(an_exception_leaves_run_and_the_element_stays) {
    DelayQueue<Scripted> queue;
    int failures = 1;
    queue.put({1, [&] { return failures-- > 0 ? throw std::range_error("delay") : 0ns; }});
    asyncTake(executor(), queue, record());
    asyncTake(executor(), queue, record());
    BOOST_CHECK_THROW(context->run(), std::range_error);
    run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(an_exception_ends_only_the_waiting_operation_that_met_it) {
    DelayQueue<Scripted> queue;
    bool isBroken = true;
    for (int i = 0; i < 2; ++i) waitOn(queue);
    queue.put({1, [&] { return isBroken ? throw std::range_error("delay") : 0ns; }});
    BOOST_CHECK_THROW(context->run(), std::range_error);
    isBroken = false;
    run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(an_exception_from_the_element_after_the_head_disturbs_no_wait) {
    DelayQueue<Scripted> queue({.recheck = 2h});
    nanoseconds delay = 1h;
    int failures = 0;
    queue.put({1, [&] { return delay; }});
    queue.put({2, [&] { return ++failures < 100 ? throw std::range_error("delay") : 1h; }});
    waitOn(queue);
    BOOST_TEST(failures == 1);
    delay = 0ns;
    queue.close();
    run();
    BOOST_TEST(seen == Values{1});
}

BOOST_AUTO_TEST_CASE(a_handler_that_throws_strands_no_other) {
    SteadyQueue queue;
    asyncTake(executor(), queue,
              [](error_code, auto const&) { throw std::range_error("handler"); });
    waitOn(queue);
    for (int const id : {1, 2}) queue.put({id, id * 1ms});
    BOOST_CHECK_THROW(context->run(), std::range_error);
    run();
    BOOST_TEST(seen == Values{2});
}

BOOST_AUTO_TEST_CASE(a_handler_may_own_the_queue) {
    for (bool const isDelivered : {true, false}) {
        auto owner = std::make_shared<SteadyQueue>();
        SteadyQueue& queue = *owner;
        asyncTake(executor(), queue, [owner = std::move(owner)](error_code, auto const&) {});
        waitOn(queue);
        if (isDelivered) queue.put({1, 0s}), run();
        context.emplace();
    }
    BOOST_TEST(seen == Values{aborted});
}

BOOST_AUTO_TEST_CASE(one_context_serves_many_queues_and_clocks) {
    using OwnClock = BasicManualClock<struct OwnTag>;
    DelayQueue<Timed<int, OwnClock>> own;
    std::array<ManualQueue, 3> queues;
    for (int round = 0; round < 2; ++round) {
        own.put({9, 1h});
        waitOn(own);
        for (int id = 0; ManualQueue& queue : queues) queue.put({id++, 1h}), waitOn(queue);
        ManualClock::advance(1h);
        context->poll();
        std::ranges::sort(seen);
        BOOST_TEST(std::exchange(seen, {}) == (Values{0, 1, 2}));
        OwnClock::advance(1h);
        run();
        BOOST_TEST(std::exchange(seen, {}) == Values{9});
    }
}

BOOST_AUTO_TEST_CASE(a_tolerance_puts_off_a_waiting_operation_but_not_a_new_one) {
    SteadyQueue queue({.tolerance = 1h});
    waitOn(queue);
    queue.put({1, 1ms}); // the first after a quiet spell
    run();
    waitOn(queue);
    queue.put({2, 0s});
    context->run_for(10ms);
    BOOST_TEST(seen == Values{1});
    waitOn(queue);
    BOOST_TEST(seen == (Values{1, 2}));
    queue.close();
    run();
    BOOST_TEST(seen == (Values{1, 2, nothing}));
}

// Leases and puts.

BOOST_AUTO_TEST_CASE(a_lease_is_retried_into_a_full_queue_that_is_closed) {
    ManualQueue queue({.capacity = 1});
    Handle const handle = queue.put({1, 1h});
    queue.close();
    asyncTakeLease(executor(), queue, [&](error_code, ManualQueue::Lease lease) {
        for (int i = 0; i < 2; ++i) asyncTakeLease(executor(), queue, record());
        BOOST_TEST((lease.retry(0s) == handle));
    });
    ManualClock::advance(1h);
    context->run();
    BOOST_TEST(seen == (Values{1, nothing}));
}

BOOST_AUTO_TEST_CASE(a_lease_needs_no_move) {
    DelayQueue<Timed<std::string const>> queue;
    queue.put({"fixed", 0s});
    std::string text;
    asyncTakeLease(executor(), queue, [&](error_code, auto lease) { text = lease->value; });
    run();
    BOOST_TEST(text == "fixed");
}

BOOST_AUTO_TEST_CASE(puts_wait_for_room_in_the_order_of_their_start) {
    ManualQueue queue({.capacity = 1});
    for (int const id : {1, 2, 3}) asyncPut(executor(), queue, {id, 0s}, record());
    BOOST_TEST((seen.empty() && queue.empty()));
    for (int const id : {1, 2, 3}) {
        context->poll();
        BOOST_TEST(seen == Values(static_cast<std::size_t>(id), accepted));
        BOOST_TEST(pollAll(queue) == Values{id});
    }
}

BOOST_AUTO_TEST_CASE(a_put_hands_its_element_back_once_the_queue_has_ended) {
    using Queue = std::optional<DelayQueue<std::unique_ptr<Job<>>>>;
    std::vector<std::pair<void (*)(Queue&), int>> const endings{
        {[](Queue& queue) { queue->close(); }, nothing},
        {[](Queue& queue) { queue->halt(); }, nothing},
        {[](Queue& queue) { queue.reset(); }, aborted}};
    for (auto const& [end, result] : endings) {
        for (bool const isFull : {false, true}) {
            Queue queue(std::in_place, Options{.capacity = 1});
            if (isFull) queue->put(std::make_unique<Job<>>(0, 1h));
            for (int const id : {1, 2})
                asyncPut(executor(), *queue, std::make_unique<Job<>>(id, 0s), record());
            if (isFull) context->poll();
            end(queue);
            run();
            BOOST_TEST(std::exchange(seen, {}) == (Values{result, 1, result, 2}));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_null_element_is_refused_by_the_call) {
    DelayQueue<std::unique_ptr<Job<>>> queue;
    BOOST_CHECK_THROW(asyncPut(executor(), queue, nullptr, record()), std::invalid_argument);
    BOOST_TEST(context->poll() == 0U);
}

BOOST_AUTO_TEST_CASE(a_pending_put_dies_with_its_context_outside_the_lock) {
    DelayQueue<Timed<std::shared_ptr<void>>> queue({.capacity = 1});
    queue.put({nullptr, 1h});
    auto const element = [&] { return onDestruction([&] { seen.push_back(int(queue.size())); }); };
    for (int i = 0; i < 2; ++i)
        asyncPut(executor(), queue, {element(), 0s}, [](auto&&...) {}), context->poll();
    context.reset();
    BOOST_TEST(seen == (Values{1, 1}));
    BOOST_TEST(!hasWaiters(queue));
}

BOOST_AUTO_TEST_CASE(a_halt_ends_every_take_and_keeps_the_elements) {
    ManualQueue queue;
    queue.put({1, 1h});
    waitOn(queue);
    asyncTakeLease(executor(), queue, record());
    queue.put({2, 0s});
    queue.halt();
    waitOn(queue);
    run();
    BOOST_TEST(seen == Values(3, nothing));
    BOOST_TEST(queue.size() == 2U);
}

// Many waiters.

BOOST_AUTO_TEST_CASE(an_element_takes_a_few_handler_runs_however_many_wait_on_any_executor) {
    asio::steady_timer timer(*context);
    Executor const shared = asio::make_strand(*context);
    std::array<std::function<Executor()>, 4> const kinds{
        [&] { return executor(); }, [&] { return timer.get_executor(); },
        [&] { return Executor(shared); }, [&] { return Executor(asio::make_strand(*context)); }};
    Use const use = [&](Timed<int> const& element) { seen.push_back(element.value); };
    for (auto const& kind : kinds) {
        SteadyQueue queue;
        for (int i = 0; i < 1000; ++i) keepTaking(kind(), queue, use);
        context->poll();
        std::size_t runs = 0;
        for (std::size_t count = 1; count <= 20; ++count) {
            queue.put({1, count % 2 * 200us});
            while (seen.size() < count) runs += context->run_one();
            runs += context->poll();
        }
        BOOST_TEST(runs <= 20U * 6);
        queue.close();
        run();
        BOOST_TEST(std::exchange(seen, {}).size() == 20U);
    }
}

BOOST_AUTO_TEST_CASE(busy_strands_hold_up_no_other_however_many_wait_on_them) {
    SteadyQueue queue;
    std::array<Executor, 2> const busy{asio::make_strand(*context), asio::make_strand(*context)};
    std::atomic<int> served = 0;
    std::atomic<int> blocking = 0;
    Use const use = [&](Timed<int> const& /*element*/) { ++served; };
    for (std::size_t i = 0; i < 1000; ++i) keepTaking(busy[i % 2], queue, use);
    keepTaking(asio::make_strand(*context), queue, use);
    context->poll();
    for (Executor const& strand : busy)
        asio::post(strand, [&] { ++blocking, waitUntil([&] { return served == 3; }); });
    Call const first([&] { context->run(); });
    Call const second([&] { context->run(); });
    waitUntil([&] { return blocking == 2; });
    for (int i = 0; i < 3; ++i) queue.put({i, i * 1ms});
    std::size_t runs = 0;
    while (served < 3) runs += context->run_one_for(1ms);
    queue.close();
    BOOST_TEST(runs <= 30U);
}

BOOST_AUTO_TEST_CASE(a_long_handler_holds_up_no_other) {
    for (auto const gap : {0ms, 2ms}) {
        SteadyQueue queue;
        std::atomic<int> running = 0;
        Use const use = [&](Timed<int> const& /*element*/) {
            ++running, waitUntil([&] { return running == 2; });
        };
        asio::thread_pool pool(2);
        for (int i = 0; i < 2; ++i) keepTaking(pool.get_executor(), queue, use);
        Steady::time_point const due = Steady::now() + 1ms;
        queue.put({1, due});
        queue.put({2, due + gap});
        queue.close();
        Call([&] { pool.join(); }).get();
        BOOST_TEST(running == 2);
    }
}

// Memory and faults.

BOOST_AUTO_TEST_CASE(the_state_is_in_the_handlers_allocator_and_is_freed_before_the_handler_runs) {
    struct Handler : RecordWithAllocator {
        void operator()(error_code /*error*/, std::optional<Timed<int>> const& /*element*/) const {
            seen->push_back(static_cast<int>(account->bytes));
        }
    };
    SteadyQueue queue;
    Account account;
    asyncTake(executor(), queue, Handler{{record(), &account}});
    context->poll();
    BOOST_TEST(account.bytes > 0U);
    queue.put({1, 0s});
    run();
    BOOST_TEST(seen == Values{0});
}

BOOST_AUTO_TEST_CASE(a_failed_allocation_is_reported_ends_one_operation_and_loses_no_element) {
    for (int failing = 0, reports = 1; reports > 0; ++failing) {
        SteadyQueue queue;
        Account account;
        int left = failing;
        account.beforeAllocating = [&] {
            if (left-- == 0) throw std::bad_alloc();
        };
        reports = 0;
        auto const reporting = [&](auto const& f) {
            try {
                f();
            } catch (std::bad_alloc const&) {
                ++reports;
            }
        };
        for (int i = 0; i < 4; ++i) {
            if (i == 3) reporting([&] { context->poll(); });
            if (i == 3) queue.put({1, 0s}), queue.put({2, 0s}), queue.put({3, 1ms});
            reporting(
                [&] { asyncTake(executor(), queue, RecordWithAllocator{record(), &account}); });
        }
        queue.close();
        for (int i = 0; i < 2; ++i) reporting([&] { run(); });
        BOOST_TEST(reports == (left < 0 ? 1 : 0));
        BOOST_TEST(std::exchange(seen, {}) ==
                   (left < 0 ? Values{1, 2, 3} : Values{1, 2, 3, nothing}));
        BOOST_TEST((account.bytes == 0U && !hasWaiters(queue)));
    }
}

BOOST_AUTO_TEST_CASE(a_put_hands_its_element_back_if_the_queue_has_no_memory) {
    Account account;
    DelayQueue<Item, Accounted<Item>> queue({}, Accounted<Item>(account));
    account.beforeAllocating = [] { throw std::bad_alloc(); };
    asyncPut(executor(), queue, {1, 0s}, record());
    run();
    BOOST_TEST(seen == (Values{failed, 1}));
}

BOOST_AUTO_TEST_CASE(a_timer_that_cannot_be_made_is_reported_and_nothing_is_lost) {
    SteadyQueue queue({.capacity = 1});
    queue.put({1, 1h});
    auto const start = [&] {
        asyncTake(executor(), queue, record());
        asyncPut(executor(), queue, {2, 0s}, record());
    };
    asio::use_service<TimerFault>(*context).isOn = true;
    start();
    run();
    BOOST_TEST(std::exchange(seen, {}) == (Values{failed, failed, 2}));
    BOOST_TEST((queue.size() == 1U && !hasWaiters(queue)));
    asio::use_service<TimerFault>(*context).isOn = false;
    start();
    queue.clear();
    run();
    BOOST_TEST(seen == (Values{accepted, 2}));
}

// Cancellation and tokens.

#if BOOST_VERSION >= 107700
BOOST_AUTO_TEST_CASE(any_of_the_waiting_operations_can_be_cancelled_by_any_type) {
    using enum asio::cancellation_type;
    for (int cancelled = 0; auto const type : {terminal, partial, total}) {
        ManualQueue queue({.capacity = 1});
        queue.put({0, 0s});
        std::array<asio::cancellation_signal, 3> sources;
        for (int id = 0; auto& source : sources)
            asyncPut(executor(), queue, {id++, 0s},
                     asio::bind_cancellation_slot(source.slot(), record()));
        auto& source = sources[static_cast<std::size_t>(cancelled)];
        source.emit(none);
        context->poll();
        BOOST_TEST(seen.empty());
        source.emit(type);
        context->poll();
        BOOST_TEST(std::exchange(seen, {}) == (Values{aborted, cancelled++}));
        BOOST_TEST(!source.slot().has_handler());
        for (int i = 0; i < 2; ++i) queue.clear(), context->poll();
        BOOST_TEST(std::exchange(seen, {}) == (Values{accepted, accepted}));
        run();
    }
}

BOOST_AUTO_TEST_CASE(a_burst_of_cancellations_wakes_no_herd) {
    struct Frozen : detail::ThreadSync { // so that no stand-in is called, however slow the machine
        static Steady::time_point now() noexcept { return Steady::time_point::max() - 1h; }
    };
    QueueOn<Frozen, Timed<int>> queue;
    queue.put({0, Frozen::now() + 1s});
    std::vector<asio::cancellation_signal> sources(1000);
    for (int i = 0; i < 5000; ++i) asyncTakeLease(asio::make_strand(*context), queue, record());
    for (auto& source : sources)
        asyncTakeLease(asio::make_strand(*context), queue,
                       asio::bind_cancellation_slot(source.slot(), record()));
    context->poll();
    for (auto& source : sources) source.emit(asio::cancellation_type::terminal);
    queue.put({1, 0s});
    BOOST_TEST(context->poll() <= sources.size() + 10);
    BOOST_TEST(std::ranges::count(seen, aborted) == 1000);
    BOOST_TEST(std::ranges::count(seen, 1) == 1);
    queue.halt();
    run();
}

BOOST_AUTO_TEST_CASE(a_signal_and_a_context_can_be_destroyed_in_either_order) {
    SteadyQueue queue;
    std::array<std::optional<asio::cancellation_signal>, 2> sources;
    for (auto& source : sources)
        asyncTake(executor(), queue,
                  asio::bind_cancellation_slot(source.emplace().slot(), record()));
    context->poll();
    sources[0].reset();
    context.reset();
    sources[1]->emit(asio::cancellation_type::terminal);
    BOOST_TEST((seen.empty() && !hasWaiters(queue)));
}
#endif

#ifdef BOOST_ASIO_HAS_CO_AWAIT
BOOST_AUTO_TEST_CASE(an_executors_default_token_is_used) {
    SteadyQueue queue;
    auto const relay = [&]() -> asio::awaitable<void> {
        asio::use_awaitable_t<>::executor_with_default<Executor> const own(executor());
        auto const [handle, refused] = co_await asyncPut(own, queue, Timed(1, 1ms));
        BOOST_TEST((handle && !refused));
        auto lease = co_await asyncTakeLease(own, queue);
        lease.retry(1ms);
        seen.push_back(valueOf(co_await asyncTake(own, queue)));
        queue.close();
        error_code error;
        auto const [none, back] = co_await asyncPut(
            queue, Timed(2, 0s), asio::redirect_error(asio::use_awaitable, error));
        BOOST_TEST((!error && !none && valueOf(back) == 2));
    };
    auto done = asio::co_spawn(*context, relay, asio::use_future);
    context->run();
    done.get();
    BOOST_TEST(seen == Values{1});
}
#endif

#if BOOST_VERSION >= 108600
BOOST_AUTO_TEST_CASE(cancel_after_runs_on_the_given_executor) {
    SteadyQueue queue;
    asyncTake(executor(), queue, asio::cancel_after(1ms, record()));
    run();
    asyncTake(executor(), queue, asio::cancel_after(1h, record()));
    queue.put({1, 1ms});
    run();
    asyncTake(executor(), queue, asio::cancel_after(1h, record()));
    context.reset();
    BOOST_TEST(seen == (Values{aborted, 1}));
    BOOST_TEST(!hasWaiters(queue));
}

BOOST_AUTO_TEST_CASE(a_deferred_operation_starts_each_time_it_is_given_a_handler) {
    ManualQueue queue;
    auto const put = asyncPut(executor(), queue, {1, 0s}, asio::deferred);
    BOOST_TEST(!hasWaiters(queue));
    put(record());
    put(record());
    asyncTakeLease(executor(), queue, asio::deferred)(
        asio::any_completion_handler<void(error_code, ManualQueue::Lease)>(record()));
    run();
    BOOST_TEST(seen == (Values{accepted, accepted, 1}));
    BOOST_TEST(queue.size() == 1U);
}

#ifdef BOOST_ASIO_HAS_CO_AWAIT
BOOST_AUTO_TEST_CASE(a_coroutine_can_give_up_and_lose_nothing) {
    using namespace asio::experimental::awaitable_operators;
    SteadyQueue queue({.capacity = 1});
    auto const script = [&]() -> asio::awaitable<void> {
        asio::steady_timer timer(executor(), 1ms);
        auto const first = co_await (asyncTake(queue, asio::use_awaitable) ||
                                     timer.async_wait(asio::use_awaitable));
        BOOST_TEST(first.index() == 1U);
        co_await asyncPut(queue, Timed(1, 0s));
        auto const [error, handle, refused] = co_await asyncPut(
            executor(), queue, Timed(2, 0s), asio::cancel_after(1ms, asio::as_tuple));
        record()(error, handle, refused);
        seen.push_back(valueOf(co_await asyncTake(executor(), queue)));
    };
    auto done = asio::co_spawn(asio::make_strand(*context), script, asio::use_future);
    context->run();
    done.get();
    BOOST_TEST(seen == (Values{aborted, 2, 1}));
}
#endif
#endif

// Threads and operations produce and consume, on a pool, on its strands, and on contexts that are
// stopped and destroyed with operations pending. Each element is retried once and then finished.
BOOST_AUTO_TEST_CASE(a_soak_of_loops_and_threads_delivers_everything_once_and_never_early) {
    auto const end = Steady::now() + knob("DELAY_QUEUE_SOAK_SECONDS", 1) * 1s;
    for (unsigned round = 0; round == 0 || Steady::now() < end; ++round) {
        constexpr int count = 2000;
        SteadyQueue queue({.capacity = 1U + round % 3 * 16, .tolerance = round % 2 * 100us});
        std::vector<std::atomic<int>> deliveries(count);
        std::atomic<int> next = 0;
        std::atomic<int> left = count;
        std::atomic<int> early = 0;
        auto const element = [](int id) { return Timed(id, id % 7 * 10us); };
        auto const work = [&](SteadyQueue::Lease& lease) {
            early += lease->getDelay() > 0s ? 1 : 0;
            if (++deliveries[static_cast<std::size_t>(lease->value)] == 1)
                lease.retry(lease->value % 3 * 20us);
            else if (--left == 0)
                queue.close();
        };
        std::function<void(Executor const&)> const consume = [&](Executor const& own) {
            asyncTakeLease(own, queue, [&, own](error_code, SteadyQueue::Lease lease) {
                if (lease) work(lease), consume(own);
            });
        };
        std::function<void(Executor const&)> const produce = [&](Executor const& own) {
            if (int const id = next++; id < count)
                asyncPut(own, queue, element(id), [&, own](auto&&...) { produce(own); });
        };
        {
            asio::thread_pool pool(3);
            // They outlive the threads: TSan cannot follow the fence in an executor's last release.
            std::vector<Executor> executors(3, pool.get_executor());
            executors.resize(6, asio::make_strand(pool));
            while (executors.size() < 9) executors.emplace_back(asio::make_strand(pool));
            for (Executor const& own : executors) consume(own), produce(own);
            Call const consumer([&] {
                while (auto lease = queue.takeLease()) work(lease);
            });
            Call const producer([&] {
                for (int id = next++; id < count; id = next++) queue.put(element(id));
            });
            std::minstd_rand random(round + 1);
            waitUntil([&] {
                context.emplace();
                for (int i = 0; i < 2; ++i)
                    consume(executor()), consume(asio::make_strand(*context));
                context->run_for(random() % 500 * 1us);
                return queue.isDrained();
            });
            context.emplace();
            Call([&] { pool.join(); }).get();
        }
        BOOST_REQUIRE(std::count(deliveries.begin(), deliveries.end(), 2) == count);
        BOOST_REQUIRE((early == 0 && !hasWaiters(queue)));
    }
}

BOOST_AUTO_TEST_SUITE_END()
