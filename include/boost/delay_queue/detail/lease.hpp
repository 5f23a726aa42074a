// Lease: a delivered element that keeps its place in the queue.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_LEASE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_LEASE_HPP

#include <boost/assert.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/throw_exception.hpp>

#include <memory>
#include <stdexcept>
#include <utility>

namespace boost::delay_queue::detail {

// Users know it as DelayQueue<E>::Lease.
template <class Core>
class Lease {
    using E = typename Core::Element;
    using Transaction = typename Core::Transaction;

public:
    /// An empty lease.
    Lease() = default;

    Lease(Core& core, Transaction& transaction, Index index) noexcept
        : core_(&core), element_(std::addressof(transaction.store()[index])), index_(index) {
        transaction.beginLease(index);
    }

    Lease(Lease&& other) noexcept
        : core_(other.core_), element_(std::exchange(other.element_, nullptr)),
          index_(other.index_) {}

    Lease& operator=(Lease&& other) noexcept {
        Lease taken(std::move(other));
        std::swap(core_, taken.core_);
        std::swap(element_, taken.element_);
        std::swap(index_, taken.index_);
        return *this;
    }

    Lease(Lease const&) = delete;
    Lease& operator=(Lease const&) = delete;

    // The element goes first, so that its destructor has run by the time the queue is drained.
    ~Lease() {
        if (!element_) return;
        std::destroy_at(element_);
        Transaction(*core_).endLease(index_);
    }

    explicit operator bool() const noexcept { return element_ != nullptr; }

    E* operator->() const noexcept {
        BOOST_ASSERT_MSG(element_, "the lease is empty");
        return element_;
    }

    E& operator*() const noexcept { return *operator->(); }

    /// Puts the element back, even into a closed queue, and leaves the lease empty.
    Handle retry() {
        detail::requireOrderable(checked());
        Handle const handle = Transaction(*core_).retryLease(index_);
        element_ = nullptr;
        return handle;
    }

    /// Puts a Timed element back with a new delay or deadline.
    template <NewTimeFor<E> When>
    Handle retry(When when) {
        checked().deadline = toDeadline<typename E::clock>(when);
        return retry();
    }

private:
    [[nodiscard]] E& checked() const {
        if (!element_)
            boost::throw_exception(std::invalid_argument("delay_queue: retry of an empty lease"));
        return *element_;
    }

    Core* core_ = nullptr;
    E* element_ = nullptr;
    Index index_ = noSlot;
};

} // namespace boost::delay_queue::detail

#endif
