// A queue whose lock is held: for a structure that must change together with the queue.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_LOCKED_HPP
#define BOOST_DELAY_QUEUE_LOCKED_HPP

#include <boost/assert.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/delay_queue/lease.hpp>
#include <boost/delay_queue/stats.hpp>
#include <boost/delay_queue/timed.hpp>

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace boost::delay_queue {

/// Known as DelayQueue<E, Allocator>::Locked. Waiters are woken, and cancelled elements destroyed,
/// when it ends. Until then its thread must not call the queue or a lease, nor end a lease.
template <class E, class Allocator>
class LockedQueue {
    using Core = detail::Core<E, Allocator>;
    using Lease = BasicLease<E, Allocator>;

public:
    /// For the library.
    BOOST_FORCEINLINE explicit LockedQueue(Core& core) : core_(core), transaction_(core) {}
    BOOST_FORCEINLINE ~LockedQueue() = default;

    /// The queued element, or null. It stays at that address for life.
    [[nodiscard]] E const* find(Handle handle) const noexcept {
        detail::Index const index = transaction_->store.findQueued(handle);
        return index != detail::noSlot ? std::addressof(transaction_->store[index]) : nullptr;
    }

    /// Leases the head, due or not, even from a halted queue.
    [[nodiscard]] Lease leaseHead() noexcept {
        return Lease(core_, transaction_, transaction_->store.head());
    }

    // The rest are as on the queue and the lease.

    [[nodiscard]] Handle offer(E&& element) {
        detail::requireOrderable(element);
        return transaction_.offer(std::move(element));
    }

    bool cancel(Handle handle) noexcept { return transaction_.cancel(handle); }

    template <detail::NewTimeFor<E> When>
    bool reschedule(Handle handle, When when) {
        auto const deadline = delay_queue::toDeadline<typename E::clock>(when);
        return transaction_.update(handle, [deadline](E& element) { element.deadline = deadline; });
    }

    template <detail::NewTimeFor<E> When>
    Handle retry(Lease& lease, When when) {
        lease.requireElement();
        BOOST_ASSERT_MSG(lease.held_.core == &core_, "the lease is from another queue");
        return lease.retryIn(transaction_, delay_queue::toDeadline<typename E::clock>(when));
    }

    /// Only where destroying the element runs no code, as the lock is held.
    void reset(Lease& lease) noexcept
        requires std::is_trivially_destructible_v<E>
    {
        if (!lease) return;
        BOOST_ASSERT_MSG(lease.held_.core == &core_, "the lease is from another queue");
        transaction_.endLease(lease.index());
        lease.held_ = {};
    }

    [[nodiscard]] bool isClosed() const noexcept { return transaction_->isClosed(); }

    [[nodiscard]] QueueStats stats() const {
        auto const& store = transaction_->store;
        QueueStats figures{store.size(), transaction_->leases, std::nullopt};
        if (figures.queued > 0) figures.nextDelay = transaction_->delayOf(store.head());
        return figures;
    }

private:
    Core& core_;
    Core::Transaction transaction_;
};

} // namespace boost::delay_queue

#endif
