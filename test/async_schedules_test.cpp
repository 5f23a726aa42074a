// The real asynchronous operations under every schedule of small scenarios, up to a bound on
// preemptions.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "explorer/loop.hpp"
#include "explorer/scene.hpp"
#include "explorer/search.hpp"

using namespace test;
using boost::system::error_code;

BOOST_TEST_GLOBAL_FIXTURE(Tally);

namespace {

using Job = Timed<int>;
using Executor = VirtualLoop::Executor;
using Canceller = std::shared_ptr<std::function<void()>>;

struct OnTake {
    void operator()(error_code error, std::optional<Job> const& job) const { then(error, job); }

    std::function<void(error_code, std::optional<Job> const&)> then;
    Canceller canceller;
};

} // namespace

// In the place of a cancellation slot, which Boost 1.74 lacks.
template <class Attempt>
class detail::CancellationLink<detail::Operation<Attempt, OnTake, Executor>> {
public:
    template <class Operation>
    void connect(OnTake const& handler, Operation& operation) {
        *handler.canceller = [&operation] { operation.cancel(); };
    }

    void disconnect(OnTake const& handler) {
        *handler.canceller = [] {};
    }
};

namespace {

class LoopScene : public Scene<Job> {
public:
    using Scene::Scene;

    // If `mayBeLate`, its executor is one that the scenario keeps from running.
    Canceller asyncTake(Executor const& executor, int times = 1, bool mayBeLate = false) {
        auto const waiting = mayBeLate ? nullptr : std::make_shared<Waiting>(consumers_);
        auto const then = [=, this, held = waiting](error_code error,
                                                    std::optional<Job> const& job) {
            if (job) deliver(*job);
            if (error == boost::asio::error::operation_aborted)
                return expect(!job, "an aborted delivery");
            expect(job || error || isOver(), "an operation gave up for no reason");
            if (error || (job && times > 1))
                asyncTake(executor, error ? times : times - 1, mayBeLate);
        };
        auto canceller = std::make_shared<std::function<void()>>();
        boost::delay_queue::asyncTake(executor, queue_, OnTake{then, canceller});
        return canceller;
    }

    // Retries the first element that it is leased, and finishes the rest.
    void asyncWork(Executor const& executor, bool retried = false) {
        asyncTakeLease(executor, queue_,
                       [=, this, waiting = std::make_unique<Waiting>(consumers_)](
                           error_code, Queue::Lease lease) {
                           if (!lease) return expect(isOver(), "a worker gave up for no reason");
                           Job const job = *lease;
                           if (retried || !lease.retry(after(1s))) deliver(job);
                           lease.reset();
                           asyncWork(executor, true);
                       });
    }

    void asyncPut(Executor const& executor, int id, Seconds delay) {
        boost::delay_queue::asyncPut(
            executor, queue_, Job(id, after(delay)),
            [=, this, waiting = std::make_unique<Waiting>(producers_)](
                error_code, Handle handle, std::optional<Job> const& refused) {
                accept(id, handle);
                expect(handle ? !refused : valueOf(refused) == id && queue_.isClosed(),
                       "a wrong refusal");
            });
    }

    // A strand that a thread of the loop holds until `isDone()`.
    Executor busyStrand(std::function<bool()> isDone) {
        slack_ = 1ms;
        Executor const strand = loop.newStrand();
        boost::asio::post(strand,
                          [this, isDone = std::move(isDone)] { world_.pauseUntil(isDone); });
        return strand;
    }

    // Elements 1 and 2, due together. Returns the end of the time that they may wait.
    Instant offerAPair(Seconds delay) {
        sharing_ = detail::Pace::loopSlack;
        offer(1, delay), offer(2, delay);
        return after(delay) + sharing_;
    }

    void runLoop(int threads = 1) {
        for (int i = 0; i < threads; ++i) thread([this] { loop.run(); });
    }

    [[nodiscard]] bool hasWaiters() { return !lock()->waitLists[DueHead::list].empty(); }

    VirtualLoop loop;
    VirtualLoop otherLoop;
};

void explore(Options options, std::function<void(LoopScene&)> const& scenario) {
    expectNoFault<LoopScene>(options, scenario);
}

} // namespace

BOOST_AUTO_TEST_CASE(operations_and_a_thread_share_what_arrives) {
    explore({}, [](LoopScene& s) {
        s.asyncTake(s.loop.executor(), 2), s.asyncTake(s.loop.executor());
        s.runLoop();
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(1, 2s), s.offer(2, 1s), s.offer(3, 0s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE(operations_start_as_others_end) {
    explore({}, [](LoopScene& s) {
        s.asyncTake(s.loop.newStrand());
        s.runLoop();
        s.thread([&, work = boost::asio::make_work_guard(s.loop.executor())]() mutable {
            s.offer(1, 0s), s.asyncTake(s.loop.newStrand()), s.offer(2, 1s);
            work.reset();
        });
    });
}

BOOST_AUTO_TEST_CASE(a_stand_in_is_called_for_a_busy_strand) {
    for (auto const delay : {0s, 1s}) {
        explore({}, [delay](LoopScene& s) {
            s.offer(9, 9s); // so that they all wait from the start
            Executor const busy =
                s.busyStrand([&] { return s.departures(1) + s.departures(9) > 0; });
            s.asyncTake(busy, 1, true), s.asyncTake(s.loop.newStrand()), s.asyncTake(busy, 1, true);
            s.runLoop(2);
            s.thread([&, delay] { s.offer(1, delay), s.close(); });
        });
    }
}

BOOST_AUTO_TEST_CASE(a_stand_in_passes_over_those_on_the_same_busy_strand) {
    explore({}, [](LoopScene& s) {
        s.offer(1, 1s), s.offer(2, 2s), s.close();
        Executor const busy = s.busyStrand([&] { return s.departures(2) == 1; });
        for (int i = 0; i < 2; ++i) s.asyncTake(busy, 1, true), s.asyncTake(s.loop.newStrand());
        s.runLoop(2);
    });
}

BOOST_AUTO_TEST_CASE(a_loop_that_is_stopped_and_then_destroyed_strands_nobody) {
    explore({}, [](LoopScene& s) {
        s.offer(9, 9s);
        s.asyncTake(s.otherLoop.executor(), 1, true), s.asyncTake(s.otherLoop.newStrand(), 1, true);
        s.asyncTake(s.loop.executor());
        s.thread([&] { s.sleep(2s), s.otherLoop.end(); });
        s.runLoop();
        s.thread([&] { s.offer(1, 2s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE(a_cancelled_operation_hands_its_turn_on) {
    for (bool const isShared : {false, true}) {
        explore({}, [isShared](LoopScene& s) {
            s.offer(9, 9s);
            Executor const strand = s.loop.newStrand();
            Canceller const cancel = s.asyncTake(strand);
            s.asyncTake(isShared ? strand : s.loop.newStrand());
            s.runLoop();
            s.thread([&, strand, cancel] {
                s.offer(1, 0s);
                boost::asio::post(strand, [cancel] { (*cancel)(); });
                s.close();
            });
        });
    }
}

BOOST_AUTO_TEST_CASE(a_cancelled_operation_ends_at_once) {
    for (bool const isAlone : {false, true}) { // alone, nothing else would wake it
        explore({}, [isAlone](LoopScene& s) {
            s.offer(9, 9s);
            Canceller const first = s.asyncTake(s.loop.executor());
            Canceller const second = s.asyncTake(s.loop.executor());
            boost::asio::post(s.loop.executor(), [=] { (*second)(), (*first)(); });
            s.thread([&] {
                s.loop.run(s.after(1s));
                s.expect(!s.hasWaiters(), "a waiter is left");
                s.remove(9);
            });
            if (!isAlone) s.thread([&] { s.offer(1, 5s), s.remove(1); });
        });
    }
}

BOOST_AUTO_TEST_CASE(puts_and_leases_pass_through_a_full_queue_that_ends) {
    for (bool const halts : {false, true}) {
        explore({.capacity = 1}, [halts](LoopScene& s) {
            s.offer(1, 0s);
            s.asyncPut(s.loop.executor(), 2, 0s), s.asyncPut(s.loop.newStrand(), 3, 1s);
            s.asyncWork(s.loop.executor());
            s.runLoop();
            s.thread([&, halts] { s.remove(1), s.sleep(1s), halts ? s.halt() : s.close(); });
        });
    }
}

BOOST_AUTO_TEST_CASE(a_tolerance_puts_operations_off_by_no_more_than_itself) {
    explore({.tolerance = 3s}, [](LoopScene& s) {
        s.asyncTake(s.loop.executor(), 2), s.asyncTake(s.loop.newStrand(), 2);
        s.runLoop();
        s.thread([&] { s.offer(1, 1s), s.offer(2, 2s), s.sleep(2s), s.offer(3, 0s), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE(close_deadlines_share_a_wake_up_of_the_loop) {
    explore({}, [](LoopScene& s) {
        Instant const shared = s.offerAPair(1s);
        s.asyncTake(s.loop.executor(), 2);
        s.thread([&, shared] {
            s.loop.run(shared - 1ns);
            s.expect(s.departures(1) == 0 || s.after(0s) >= shared, "a wake-up for one alone");
            s.loop.run();
        });
    });
}

BOOST_AUTO_TEST_CASE(a_shared_wake_up_holds_up_no_thread_and_no_sooner_head) {
    explore({}, [](LoopScene& s) {
        s.offerAPair(2s);
        s.asyncTake(s.loop.executor(), 2), s.asyncTake(s.loop.newStrand(), 2);
        s.runLoop();
        s.thread([&] { s.take(); });
        s.thread([&] { s.offer(3, 1s), s.remove(2), s.close(); });
    });
}

BOOST_AUTO_TEST_CASE(a_timer_that_cannot_be_set_strands_nobody) {
    explore({}, [](LoopScene& s) {
        s.loop.timerFailures = 1;
        s.asyncTake(s.loop.newStrand()), s.asyncTake(s.loop.newStrand());
        s.runLoop();
        s.thread([&] { s.offer(1, 1s), s.offer(2, 0s); });
    });
}
