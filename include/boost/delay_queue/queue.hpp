// DelayQueue: a blocking queue that delivers each element once its delay is over.
//
// The *head* is the least element by `<`. An element is *due* when `getDelay() <= 0`. Only a due
// head is delivered. The manual's reference gives the full contract of each member.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_QUEUE_HPP
#define BOOST_DELAY_QUEUE_QUEUE_HPP

#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/delay_queue/detail/requirements.hpp>
#include <boost/delay_queue/detail/wait/await.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/delay_queue/lease.hpp>
#include <boost/delay_queue/locked.hpp>
#include <boost/delay_queue/options.hpp>
#include <boost/delay_queue/queue_closed.hpp>
#include <boost/delay_queue/stats.hpp>
#include <boost/throw_exception.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace boost::delay_queue {

/// E is Delayed, and can be moved or copied. It may be incomplete until the queue is used.
template <class E, class Allocator = std::allocator<E>>
class DelayQueue {
    using Core = detail::Core<E, Allocator>;
    using Transaction = Core::Transaction;
    using Index = detail::Index;
    static constexpr bool copyable = std::is_copy_constructible_v<E>;

public:
    using value_type = E;
    using allocator_type = Allocator;
    using size_type = std::size_t;
    using Handle = delay_queue::Handle;
    using Lease = BasicLease<E, Allocator>;
    using Locked = LockedQueue<E, Allocator>;
    using Stats = QueueStats;

    DelayQueue() : DelayQueue(Options()) {}
    explicit DelayQueue(Options options, Allocator const& allocator = Allocator())
        : core_(options, allocator) {}
    DelayQueue(DelayQueue const&) = delete;
    DelayQueue& operator=(DelayQueue const&) = delete;

    // Producers. A refused argument is left as it was.

    /// Never blocks. The handle is empty if the queue is full or closed.
    [[nodiscard]] Handle offer(E&& element) { return offerNow(std::move(element)); }
    [[nodiscard]] Handle offer(E const& element)
        requires copyable
    {
        return offerNow(element);
    }

    /// Waits for room until the timeout.
    template <Timeout T>
    [[nodiscard]] Handle offerWithin(E&& element, T timeout, std::stop_token const& stop = {}) {
        return offerBy(std::move(element), timeout, stop);
    }

    template <Timeout T>
    [[nodiscard]] Handle offerWithin(E const& element, T timeout, std::stop_token const& stop = {})
        requires copyable
    {
        return offerBy(element, timeout, stop);
    }

    /// Waits for room, and throws QueueClosed. The handle is empty only if stopped.
    Handle put(E&& element, std::stop_token const& stop = {}) {
        return unlessClosed(offerBy(std::move(element), detail::never, stop), stop);
    }

    Handle put(E const& element, std::stop_token const& stop = {})
        requires copyable
    {
        return unlessClosed(offerBy(element, detail::never, stop), stop);
    }

    /// Offers the longest prefix that fits, under one lock, and returns its length.
    template <detail::RangeOf<E> Range>
    [[nodiscard]] size_type offerAll(Range&& range) {
        Transaction transaction(core_);
        size_type count = 0;
        // Room is checked before each step, since a step may consume from an input range.
        if (!transaction->accepts()) return 0;
        for (auto&& element : range) {
            detail::requireOrderable<E>(element);
            transaction.offer(static_cast<detail::OfferedAs<Range, E>>(element));
            ++count;
            if (!transaction->accepts()) break;
        }
        return count;
    }

    // Consumers.

    /// Waits for a due head. The result is empty only if the queue is drained or halted, or if
    /// stopped.
    [[nodiscard]] std::optional<E> take(std::stop_token const& stop = {}) {
        return poll(detail::never, stop);
    }

    /// The head if it is due.
    [[nodiscard]] std::optional<E> poll() {
        Transaction transaction(core_);
        return transaction.extract(transaction->dueHead());
    }

    /// Waits for a due head until the timeout.
    template <Timeout T>
    [[nodiscard]] std::optional<E> poll(T timeout, std::stop_token const& stop = {}) {
        auto transaction = detail::beginBlockingCall<Transaction>(core_, timeout);
        return transaction.extract(awaitHead(transaction, timeout, stop));
    }

    // As those three, but the element keeps its place until the lease is retried or ends.

    [[nodiscard]] Lease takeLease(std::stop_token const& stop = {}) {
        return pollLease(detail::never, stop);
    }

    [[nodiscard]] Lease pollLease() {
        Transaction transaction(core_);
        return Lease(core_, transaction, transaction->dueHead());
    }

    template <Timeout T>
    [[nodiscard]] Lease pollLease(T timeout, std::stop_token const& stop = {}) {
        auto transaction = detail::beginBlockingCall<Transaction>(core_, timeout);
        return Lease(core_, transaction, awaitHead(transaction, timeout, stop));
    }

    /// Appends what is due, in order. A negative `max` means none.
    template <detail::ContainerOf<E> Container, std::convertible_to<size_type> Count = size_type>
    size_type drainTo(Container& container, Count const& max = unbounded) {
        return append(container, max > 0 ? static_cast<size_type>(max) : 0,
                      [](Transaction& t) { return t->dueHead(); });
    }

    // By handle. A stale, empty or foreign handle finds nothing.

    /// The element will not be delivered again, whether it is queued or leased now.
    bool cancel(Handle handle) { return Transaction(core_).cancel(handle); }

    // These find only a queued element.

    std::optional<E> remove(Handle handle) {
        Transaction transaction(core_);
        return transaction.extract(transaction->store.findQueued(handle));
    }

    [[nodiscard]] bool contains(Handle handle) const {
        return Transaction(core_)->store.findQueued(handle) != detail::noSlot;
    }

    /// Calls `change(element)` under the lock, then puts the element behind its new equals.
    template <std::invocable<E&> Change>
    bool update(Handle handle, Change&& change) {
        return Transaction(core_).update(handle, std::forward<Change>(change));
    }

    /// Gives a Timed element a new delay or deadline.
    template <detail::NewTimeFor<E> When>
    bool reschedule(Handle handle, When when) {
        auto const deadline = delay_queue::toDeadline<typename E::clock>(when);
        return lock().reschedule(handle, deadline);
    }

    /// Holds the lock, so that several steps count as one. The result has the only calls allowed.
    [[nodiscard]] Locked lock() { return Locked(core_); }

    // By value, in linear time and in no particular order.

    /// Removes one equal element.
    bool remove(E const& element)
        requires std::equality_comparable<E>
    {
        Transaction transaction(core_);
        Index const index = find(transaction, element);
        if (index != detail::noSlot) transaction.erase(index);
        return index != detail::noSlot;
    }

    [[nodiscard]] bool contains(E const& element) const
        requires std::equality_comparable<E>
    {
        return find(Transaction(core_), element) != detail::noSlot;
    }

    template <std::predicate<E const&> Predicate>
    size_type removeIf(Predicate predicate) {
        Transaction transaction(core_);
        size_type const before = transaction->store.size();
        transaction->store.forEach([&](Index index, E const& element) {
            if (std::invoke(predicate, element)) transaction.erase(index);
        });
        return before - transaction->store.size();
    }

    template <std::invocable<E const&> Visitor>
    void forEach(Visitor&& visit) const {
        Transaction(core_)->store.forEach(
            [&](Index /*index*/, E const& element) { std::invoke(visit, element); });
    }

    void clear() { Transaction(core_).clear(); }

    /// Appends everything, due or not, in order.
    template <detail::ContainerOf<E> Container>
    size_type removeAllTo(Container& container) {
        return append(container, unbounded, [](Transaction& t) { return t->store.head(); });
    }

    // Observers.

    /// A copy of the head, due or not.
    [[nodiscard]] std::optional<E> peek() const
        requires copyable
    {
        Transaction const transaction(core_);
        Index const head = transaction->store.head();
        if (head == detail::noSlot) return std::nullopt;
        return std::optional<E>(std::in_place, std::as_const(transaction->store[head]));
    }

    [[nodiscard]] Stats stats() const { return Locked(core_).stats(); }

    /// The head's delay. It is negative when consumers are behind.
    [[nodiscard]] std::optional<std::chrono::nanoseconds> nextDelay() const {
        return stats().nextDelay;
    }

    [[nodiscard]] size_type size() const { return Transaction(core_)->store.size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] size_type capacity() const noexcept { return core_.options().capacity; }

    [[nodiscard]] size_type remainingCapacity() const {
        return capacity() == unbounded ? unbounded : capacity() - Transaction(core_)->placesTaken();
    }

    // Memory.

    void reserve(size_type count) { Transaction(core_)->store.reserve(count); }
    void shrinkToFit() { Transaction(core_)->store.shrinkToFit(); }

    // Stopping.

    /// Refuses new elements from now on. What is queued is still delivered.
    void close() { Transaction(core_).advanceTo(detail::Phase::closed); }
    [[nodiscard]] bool isClosed() const { return Transaction(core_)->isClosed(); }

    /// Closes the queue, and delivers nothing more. Elements stay, and retries still come back.
    void halt() { Transaction(core_).advanceTo(detail::Phase::halted); }
    [[nodiscard]] bool isHalted() const { return Transaction(core_)->isHalted(); }

    /// Closed, empty and with no lease out.
    [[nodiscard]] bool isDrained() const { return Transaction(core_)->isDrained(); }

    /// Waits for a moment at which no element is queued or leased, and tells whether one came.
    template <Timeout T>
    bool awaitFinished(T timeout, std::stop_token const& stop = {}) const {
        auto transaction = detail::beginBlockingCall<Transaction>(core_, timeout);
        detail::Finished const goal{transaction->finishedMoments};
        return detail::await(transaction, goal, timeout, stop) && transaction->hasBeen(goal);
    }

    /// Waits for a moment at which no element is due or leased, and tells whether one came.
    template <Timeout T>
    bool awaitIdle(T timeout, std::stop_token const& stop = {}) const {
        auto transaction = detail::beginBlockingCall<Transaction>(core_, timeout);
        return detail::await(transaction, detail::Idle{transaction->idleMoments}, timeout, stop);
    }

private:
    friend struct detail::CoreAccess;

    template <class Source>
    Handle offerNow(Source&& source) {
        detail::requireOrderable(source);
        return Transaction(core_).offer(std::forward<Source>(source));
    }

    template <class Source, Timeout T>
    Handle offerBy(Source&& source, T timeout, std::stop_token const& stop) {
        detail::requireOrderable(source);
        auto transaction = detail::beginBlockingCall<Transaction>(core_, timeout);
        if (!detail::await(transaction, detail::FreePlace(), timeout, stop)) return {};
        return transaction.offer(std::forward<Source>(source));
    }

    static Handle unlessClosed(Handle handle, std::stop_token const& stop) {
        if (!handle && !stop.stop_requested()) boost::throw_exception(QueueClosed());
        return handle;
    }

    template <Timeout T>
    static Index awaitHead(Transaction& transaction, T timeout, std::stop_token const& stop) {
        bool const isReached = detail::await(transaction, detail::DueHead(), timeout, stop);
        return isReached ? transaction->nextOut() : detail::noSlot;
    }

    template <class Container, class Next>
    size_type append(Container& container, size_type max, Next next) {
        Transaction transaction(core_);
        size_type count = 0;
        for (; count < max; ++count) {
            Index const index = next(transaction);
            if (index == detail::noSlot) break;
            transaction.handOver(index, [&]<class Source>(Source&& source) {
                container.push_back(std::forward<Source>(source));
            });
        }
        return count;
    }

    static Index find(Transaction const& transaction, E const& wanted) {
        return transaction->store.findIf(
            [&](Index /*index*/, E const& element) { return element == wanted; });
    }

    mutable Core core_;
};

} // namespace boost::delay_queue

#endif
