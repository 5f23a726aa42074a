// A queue inside the explorer, the calls that a scenario can make on it, and the checks.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_SCENE_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_SCENE_HPP

#include "sync.hpp"

#include <boost/delay_queue.hpp>

#include <map>
#include <optional>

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
    using Core = boost::delay_queue::detail::Core<E, std::allocator<E>, ExplorerSync>;
    using Blocking = boost::delay_queue::detail::Blocking<Core>;
    using Transaction = typename Core::Transaction;
    using Handle = boost::delay_queue::Handle;
    using StopToken = boost::delay_queue::detail::StopToken;
    using Seconds = std::chrono::seconds;

public:
    Scene(World& world, std::size_t capacity)
        : world_(world), core_({.capacity = capacity, .recheck = std::chrono::hours(24)}, {}) {}

    World::Thread& thread(std::function<void()> body) {
        return world_.spawn([body = std::move(body)] {
            try {
                body();
            } catch (Interrupted const&) { // NOLINT(bugprone-empty-catch): it ends the thread
            }
        });
    }

    void offer(int id, Seconds delay) { accept(id, Transaction(core_).offer(E{id, after(delay)})); }

    void put(int id, Seconds delay, Instant timeout = never, StopToken const& stop = {}) {
        Waiting const waiting(producers_);
        accept(id, Blocking::offer(core_, E{id, after(delay)}, timeout, stop));
    }

    bool take(Instant timeout = never, StopToken const& stop = {}) {
        Waiting const waiting(consumers_);
        std::optional<E> const element = Blocking::take(core_, timeout, stop);
        if (element) deliver(*element);
        world_.expect(element || stop.stop_requested() || world_.now() >= timeout || isDrained(),
                      "a consumer gave up for no reason");
        return element.has_value();
    }

    // Retries the first element that it is leased, and finishes the rest.
    void work() {
        for (bool retried = false;; retried = true) {
            auto lease = (Waiting(consumers_), Blocking::takeLease(core_, {}));
            if (!lease) return world_.expect(isDrained(), "a worker gave up for no reason");
            if (retried) {
                deliver(*lease);
            } else {
                lease->deadline = after(Seconds(1));
                lease.retry();
            }
        }
    }

    void remove(int id) {
        Transaction transaction(core_);
        if (transaction.extract(transaction.store().find(handles_[id]))) ++departures_[id];
    }

    void reschedule(int id, Seconds delay) {
        Transaction(core_).update(handles_[id],
                                  [&](E& element) { element.deadline = after(delay); });
    }

    // An asynchronous take on an event loop that is stopped, and later destroyed. It is woken like
    // any waiter but never looks, so no thread may rely on it.
    void waitOnAStoppedLoop(Seconds lifetime) {
        struct Operation final : boost::delay_queue::detail::Waiter {
            Operation() : Waiter(this) {}
            void wake() noexcept override {}
        } operation;
        Transaction(core_).consumers().join(operation);
        for (Instant const end = after(lifetime); world_.now() < end;)
            world_.sleepUntil(end, false);
        Transaction transaction(core_);
        transaction.leave(transaction.consumers(), operation);
    }

    void close() { Transaction(core_).close(); }
    [[nodiscard]] Instant after(Seconds delay) const { return world_.now() + delay; }

    void run() {
        world_.run([this](Instant until) { checkRest(until); });
        Transaction(core_).store().forEach([&](auto, E const& e) { ++departures_[e.value]; });
        if (departures_ != arrivals_) throw Violation("an element was lost or doubled");
    }

private:
    struct Waiting {
        explicit Waiting(int& waiters) : count(++waiters) {}
        Waiting(Waiting const&) = delete;
        Waiting& operator=(Waiting const&) = delete;
        ~Waiting() { --count; }
        int& count;
    };

    // Everyone is asleep until `until`. Nobody may be missing what they are waiting for.
    void checkRest(Instant until) {
        Transaction const transaction(core_);
        auto const& store = transaction.store();
        Instant const due = store.size() > 0 ? store[store.head()].deadline : never;
        world_.expect(consumers_ == 0 || due >= until, "consumers sleep past a deadline");
        world_.expect(consumers_ == 0 || !transaction.isDrained(),
                      "consumers sleep on a drained queue");
        world_.expect(producers_ == 0 || !transaction.hasRoom(),
                      "producers sleep beside a free place");
        world_.expect(producers_ == 0 || !transaction.isClosed(),
                      "producers sleep on a closed queue");
        world_.expect(transaction.placesTaken() <= transaction.options().capacity, "over capacity");
    }

    bool isDrained() { return Transaction(core_).isDrained(); }

    void accept(int id, Handle handle) {
        handles_[id] = handle;
        if (handle) ++arrivals_[id];
    }

    void deliver(E const& element) {
        world_.expect(element.deadline <= world_.now(), "an early delivery");
        ++departures_[element.value];
    }

    World& world_;
    Core core_;
    int consumers_ = 0;
    int producers_ = 0;
    std::map<int, Handle> handles_;
    std::map<int, int> arrivals_;
    std::map<int, int> departures_;
};

} // namespace test

#endif
