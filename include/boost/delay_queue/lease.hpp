// A lease: a delivered element that keeps its place in the queue, and its handle.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_LEASE_HPP
#define BOOST_DELAY_QUEUE_LEASE_HPP

#include <boost/assert.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/delay_queue/timed.hpp>
#include <boost/throw_exception.hpp>

#include <memory>
#include <stdexcept>
#include <utility>

namespace boost::delay_queue {

template <class E, class Allocator>
class LockedQueue;

/// Known as DelayQueue<E, Allocator>::Lease. It destroys its element unless that is retried.
template <class E, class Allocator = std::allocator<E>>
class BasicLease {
    using Core = detail::Core<E, Allocator>;
    using Transaction = Core::Transaction;

public:
    /// An empty lease.
    BasicLease() = default;

    /// For the library: leases the element at `index`, or nothing if that is noSlot.
    BOOST_FORCEINLINE BasicLease(Core& core, Transaction& transaction,
                                 detail::Index index) noexcept {
        if (index == detail::noSlot) return;
        held_ = {&core, std::addressof(transaction->store[index]),
                 transaction->store.handleOf(index)};
        transaction.beginLease(index);
    }

    BasicLease(BasicLease&& other) noexcept : held_(std::exchange(other.held_, {})) {}

    BasicLease& operator=(BasicLease&& other) noexcept {
        BasicLease replaced(std::move(other));
        std::swap(held_, replaced.held_);
        return *this;
    }

    BasicLease(BasicLease const&) = delete;
    BasicLease& operator=(BasicLease const&) = delete;
    ~BasicLease() { reset(); }

    explicit operator bool() const noexcept { return held_.element != nullptr; }

    E* operator->() const noexcept {
        BOOST_ASSERT_MSG(held_.element, "the lease is empty");
        return held_.element;
    }

    E& operator*() const noexcept { return *operator->(); }

    /// The handle that the element was given when it was accepted.
    [[nodiscard]] Handle handle() const noexcept { return held_.handle; }

    /// Whether DelayQueue::cancel has been called for the element.
    [[nodiscard]] bool isCancelled() const {
        return held_.element != nullptr && Transaction(*held_.core)->store.isCancelled(index());
    }

    /// Puts the element back, even into a closed queue, and leaves the lease empty. If it has been
    /// cancelled, the result is empty and the lease keeps the element.
    Handle retry() {
        requireElement();
        detail::requireOrderable(*held_.element);
        Transaction transaction(*held_.core);
        return retryIn(transaction);
    }

    /// The same for a Timed element, with a new delay or deadline.
    template <detail::NewTimeFor<E> When>
    Handle retry(When when) {
        requireElement();
        auto const deadline = delay_queue::toDeadline<typename E::clock>(when);
        Transaction transaction(*held_.core);
        return retryIn(transaction, deadline);
    }

    /// Ends the lease now.
    void reset() noexcept {
        if (held_.element == nullptr) return;
        detail::Index const slot = index();
        Held const ended = std::exchange(held_, {}); // the element may own this lease
        // The element goes first, so that its destructor has run by the time the queue is finished.
        std::destroy_at(ended.element);
        Transaction(*ended.core).endLease(slot);
    }

private:
    friend class LockedQueue<E, Allocator>;

    struct Held {
        Core* core = nullptr;
        E* element = nullptr;
        Handle handle;
    };

    [[nodiscard]] detail::Index index() const noexcept {
        return detail::Store<E, Allocator>::indexOf(held_.handle);
    }

    void requireElement() const {
        if (held_.element == nullptr)
            boost::throw_exception(std::invalid_argument("delay_queue: retry of an empty lease"));
    }

    // With a new deadline, or none.
    template <TimePoint... Deadline>
    Handle retryIn(Transaction& transaction, Deadline... deadline) {
        if (transaction->store.isCancelled(index())) return {};
        ((held_.element->deadline = deadline), ...);
        transaction.retryLease(index());
        return std::exchange(held_, {}).handle;
    }

    Held held_;
};

} // namespace boost::delay_queue

#endif
