// A queue inside the explorer, the calls that a scenario can make on it, and the checks.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_SCENE_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_SCENE_HPP

#include "../support/on_sync.hpp"
#include "sync.hpp"

#include <boost/delay_queue.hpp>

#include <map>
#include <optional>
#include <set>

namespace test {

// A user's own type on the virtual clock. The core can be preempted, and time pass, in getDelay().
struct VirtualJob {
    [[nodiscard]] std::chrono::nanoseconds getDelay() const {
        if (std::uncaught_exceptions() == 0) World::current->pauseUntil([] { return true; });
        return deadline - ExplorerSync::now();
    }

    bool operator<(VirtualJob const& other) const { return deadline < other.deadline; }

    int value;
    Instant deadline;
};

template <class E>
class Scene {
protected:
    using Queue = QueueOn<ExplorerSync, E>;
    using Core = boost::delay_queue::detail::Core<E, typename Queue::allocator_type>;
    using Transaction = Core::Transaction;
    using Handle = boost::delay_queue::Handle;
    using Options = boost::delay_queue::Options;
    using DueHead = boost::delay_queue::detail::DueHead;
    using Seconds = std::chrono::seconds;

public:
    static constexpr int extraPreemptions = 0;

    Scene(World& world, Options options)
        : world_(world), queue_({.capacity = options.capacity,
                                 .recheck = std::chrono::hours(24),
                                 .tolerance = options.tolerance}) {}

    World::Thread& thread(std::function<void()> body) {
        return world_.spawn([body = std::move(body)] {
            try {
                body();
            } catch (Interrupted const&) { // NOLINT(bugprone-empty-catch): it ends the thread
            }
        });
    }

    void offer(int id, Seconds delay) { accept(id, queue_.offer(E{id, after(delay)})); }

    void put(int id, Seconds delay, Instant timeout = never, std::stop_token const& stop = {}) {
        Waiting const waiting(producers_);
        accept(id, queue_.offerWithin(E{id, after(delay)}, timeout, stop));
    }

    bool take(Instant timeout = never, std::stop_token const& stop = {}) {
        Waiting const waiting(consumers_);
        bool const wasHalted = halted_;
        std::optional<E> const element = queue_.poll(timeout, stop);
        if (element) deliver(*element);
        expect(!element || !wasHalted, "a delivery after halt()");
        expect(element || stop.stop_requested() || world_.now() >= timeout || isOver(),
               "a consumer gave up for no reason");
        return element.has_value();
    }

    // Retries the first element that it is leased, and finishes the rest.
    void work(Instant timeout = never) {
        for (bool retried = false;; retried = true) {
            auto lease = (Waiting(consumers_), queue_.pollLease(timeout));
            if (!lease)
                return expect(world_.now() >= timeout || isOver(),
                              "a worker gave up for no reason");
            expect(!cancelled_.contains(lease->value), "a delivery after cancel()");
            E const element = *lease;
            lease->deadline = after(Seconds(1));
            if (retried || !lease.retry()) deliver(element);
        }
    }

    void remove(int id) {
        if (queue_.remove(handles_[id])) ++departures_[id];
    }

    // Whether it was queued is seen under the same lock, as a leased one departs with its worker.
    void cancel(int id) {
        Transaction transaction = lock();
        auto const before = transaction->store.size();
        if (transaction.cancel(handles_[id])) cancelled_.insert(id);
        departures_[id] += static_cast<int>(before - transaction->store.size());
    }

    void reschedule(int id, Seconds delay) {
        queue_.update(handles_[id], [&](E& element) { element.deadline = after(delay); });
    }

    bool awaitFinished(Instant timeout = never, std::stop_token const& stop = {}) {
        Waiting const waiting(awaitingFinish_);
        return queue_.awaitFinished(timeout, stop);
    }

    bool awaitIdle(Instant timeout = never) {
        Waiting const waiting(awaitingIdleness_);
        return queue_.awaitIdle(timeout);
    }

    // An asynchronous take on an event loop that is stopped, and later destroyed. It is woken like
    // any waiter but never looks, so no thread may rely on it.
    void waitOnAStoppedLoop(Seconds lifetime) {
        struct Operation final : boost::delay_queue::detail::Waiter {
            Operation() : Waiter(this) {}
            void wake() noexcept override {}
        } operation;
        lock().join(DueHead(), operation);
        sleep(lifetime);
        lock().leave(DueHead(), operation);
    }

    void sleep(Seconds time) {
        for (Instant const end = after(time); world_.now() < end;) world_.sleepUntil(end, false);
    }

    void sleepUntilAllRest() {
        world_.pauseUntil([this] { return world_.areOthersAsleep(); });
    }
    void close() { queue_.close(); }
    void halt() { queue_.halt(), halted_ = true; }
    void expect(bool holds, char const* fault) { world_.expect(holds, fault); }
    [[nodiscard]] int departures(int id) { return departures_[id]; }
    [[nodiscard]] Instant after(Seconds delay) const { return world_.now() + delay; }

    Transaction lock() { return Transaction(boost::delay_queue::detail::CoreAccess::core(queue_)); }

    void run() {
        world_.run([this](Instant until) { checkRest(until); });
        queue_.forEach([&](E const& element) { ++departures_[element.value]; });
        std::erase_if(departures_, [](auto const& entry) { return entry.second == 0; });
        if (departures_ != arrivals_) throw Violation("an element was lost or doubled");
    }

protected:
    struct Waiting {
        explicit Waiting(int& waiters) : count(++waiters) {}
        Waiting(Waiting const&) = delete;
        Waiting& operator=(Waiting const&) = delete;
        ~Waiting() { --count; }
        int& count;
    };

    // Everyone is asleep until `until`. Nobody may be missing what they are waiting for.
    void checkRest(Instant until) {
        if (until <= world_.now() + slack_) return;
        Transaction const state = lock();
        auto const& store = state->store;
        Instant const due = store.size() > 0 ? store[store.head()].deadline : never;
        if (consumers_ > 0) {
            Instant const latest = boost::delay_queue::deadlineAfter(
                state->options.tolerance.count() > 0 ? (std::max)(due, world_.now()) : due,
                state->options.tolerance + sharing_);
            expect(latest >= until, "consumers sleep past a deadline");
            expect(!state->isDrained() && !state->isHalted(), "consumers sleep on an ended queue");
        }
        expect(producers_ == 0 || !state->hasRoom(), "producers sleep beside a free place");
        expect(producers_ == 0 || !state->isClosed(), "producers sleep on a closed queue");
        bool const isQuiet = state->leases == 0;
        expect(awaitingFinish_ == 0 || !isQuiet || (store.size() > 0 && !state->isHalted()),
               "awaitFinished sleeps on");
        expect(awaitingIdleness_ == 0 || !isQuiet || (due <= world_.now() && !state->isHalted()),
               "awaitIdle sleeps on");
        expect(state->placesTaken() <= state->options.capacity, "over capacity");
    }

    bool isOver() {
        Transaction const state = lock();
        return state->isDrained() || state->isHalted();
    }

    void accept(int id, Handle handle) {
        handles_[id] = handle;
        if (handle) ++arrivals_[id];
    }

    void deliver(E const& element) {
        expect(element.deadline <= world_.now(), "an early delivery");
        ++departures_[element.value];
    }

    World& world_;
    Queue queue_;
    std::chrono::nanoseconds slack_{0};   // a rest this short is excused
    std::chrono::nanoseconds sharing_{0}; // how long a head may wait for the next
    int consumers_ = 0;
    int producers_ = 0;
    int awaitingFinish_ = 0;
    int awaitingIdleness_ = 0;
    bool halted_ = false;
    std::set<int> cancelled_;
    std::map<int, Handle> handles_;
    std::map<int, int> arrivals_;
    std::map<int, int> departures_;
};

} // namespace test

#endif
