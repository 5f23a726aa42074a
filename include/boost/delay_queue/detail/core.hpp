// The state of a queue, and every step that can be taken on it without waiting.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_CORE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_CORE_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/alarm.hpp>
#include <boost/delay_queue/detail/element.hpp>
#include <boost/delay_queue/detail/scope_exit.hpp>
#include <boost/delay_queue/detail/store.hpp>
#include <boost/delay_queue/detail/wait_list.hpp>
#include <boost/delay_queue/options.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace boost::delay_queue::detail {

template <class E, class Allocator, class SyncType>
class Core {
public:
    using Element = E;
    using Sync = SyncType;
    class Transaction;

    Core(Options const& options, Allocator const& allocator)
        : store_(allocator), options_(validated(options)) {}
    Core(Core const&) = delete;
    Core& operator=(Core const&) = delete;

    ~Core() {
        Transaction(*this).consumers().abandonAll();
        // The destructor of an element may offer another.
        while (Transaction(*this).store().size() > 0) Transaction(*this).clear();
    }

    [[nodiscard]] Options const& options() const noexcept { return options_; }

private:
    typename Sync::Mutex mutex_;
    Store<E, Allocator> store_;
    WaitList consumers_;
    WaitList producers_;
    Instant lastNow_ = atOnce; // the latest reading of the steady clock
    std::size_t leases_ = 0;
    bool closed_ = false;
    Options const options_;
};

// Holds the lock. However it ends, it wakes whom its steps have made it necessary to wake, and
// then destroys what they have discarded. So no step has either duty.
template <class E, class Allocator, class Sync>
class Core<E, Allocator, Sync>::Transaction {
public:
    BOOST_FORCEINLINE explicit Transaction(Core& core) : core_(core) { core_.mutex_.lock(); }
    Transaction(Transaction const&) = delete;
    Transaction& operator=(Transaction const&) = delete;

    BOOST_FORCEINLINE ~Transaction() {
        bool const concernsConsumers = (leaderMayOversleep_ || isDrained()) && !consumers().empty();
        if (concernsConsumers || !producers().empty()) {
            unlockAndWake(concernsConsumers);
            // After an offer or a close, which discard nothing, the queue may be gone by now.
            if (discarded_ == noSlot) return;
            core_.mutex_.lock();
        }
        if constexpr (!std::is_trivially_destructible_v<E>) {
            while (discarded_ != noSlot) destroyDiscarded();
        }
        core_.mutex_.unlock();
    }

    [[nodiscard]] Store<E, Allocator>& store() const noexcept { return core_.store_; }
    [[nodiscard]] Options const& options() const noexcept { return core_.options_; }
    [[nodiscard]] WaitList& consumers() const noexcept { return core_.consumers_; }
    [[nodiscard]] WaitList& producers() const noexcept { return core_.producers_; }

    [[nodiscard]] std::size_t placesTaken() const noexcept {
        return store().size() + core_.leases_;
    }
    [[nodiscard]] bool hasRoom() const noexcept { return placesTaken() < options().capacity; }
    [[nodiscard]] bool accepts() const noexcept { return !isClosed() && hasRoom(); }
    [[nodiscard]] bool isClosed() const noexcept { return core_.closed_; }
    [[nodiscard]] bool isDrained() const noexcept { return isClosed() && placesTaken() == 0; }
    void close() noexcept { core_.closed_ = true; }

    // When a producer can stop waiting: atOnce if it can now.
    [[nodiscard]] Alarm producerAlarm() const noexcept {
        return {isClosed() || hasRoom() ? atOnce : never};
    }

    // When a consumer can stop waiting: atOnce if it can now.
    [[nodiscard]] BOOST_FORCEINLINE Alarm consumerAlarm() const {
        if (store().head() == noSlot) return {isDrained() ? atOnce : never};
        E const& head = store()[store().head()];
        if constexpr (TimedOn<E, Instant::clock>) {
            // This clock never goes back, so an old reading is enough to prove a deadline passed.
            if (head.deadline > core_.lastNow_) core_.lastNow_ = Sync::now();
            return {head.deadline > core_.lastNow_ ? head.deadline : atOnce};
        } else if constexpr (TimedElement<E>) {
            return alarmAt<Sync>(head.deadline, options().recheck);
        } else {
            return alarmIn<Sync>(toNanoseconds(detail::subject(head).getDelay()),
                                 options().recheck);
        }
    }

    // The head if it is due, or else noSlot.
    [[nodiscard]] Index dueHead() const {
        return consumerAlarm().due == atOnce ? store().head() : noSlot;
    }

    // `source` is an E const& or an E&&.
    template <class Source>
    BOOST_FORCEINLINE Handle offer(Source&& source) {
        if (!accepts()) return {};
        store().makeRoom();
        if constexpr (std::is_same_v<Source, E>)
            return enqueue(store().emplace(std::move_if_noexcept(source)));
        else
            return enqueue(store().emplace(std::as_const(source)));
    }

    // Gives an element to `receive` and, unless that throws, removes it from the queue.
    template <class Receive>
    BOOST_FORCEINLINE auto handOver(Index index, Receive receive) {
        struct Removal { // not a ScopeExit, whose function would not be inlined
            BOOST_FORCEINLINE ~Removal() {
                if (index != noSlot) transaction.template erase<emptiedByMove<E>>(index);
            }
            Transaction& transaction;
            Index index;
        } removal{*this, index};
        try {
            return receive(std::move_if_noexcept(store()[index]));
        } catch (...) {
            removal.index = noSlot;
            throw;
        }
    }

    BOOST_FORCEINLINE std::optional<E> extract(Index index) {
        if (index == noSlot) return std::nullopt;
        return handOver(index, []<class Source>(Source&& source) {
            return std::optional<E>(std::in_place, std::forward<Source>(source));
        });
    }

    template <bool Inert = std::is_trivially_destructible_v<E>>
    BOOST_FORCEINLINE void erase(Index index) noexcept {
        store().dequeue(index);
        discard<Inert>(index);
    }

    void clear() noexcept {
        store().dequeueAll([this](Index index) { discard(index); });
    }

    template <class Change>
    bool update(Handle handle, Change&& change) {
        Index const index = store().find(handle);
        if (index == noSlot) return false;
        store().makeRoom();
        store().unlink(index);
        E& element = store()[index];
        ScopeExit const relink([&, before = deadlineOf(element)] {
            if constexpr (TimedElement<E>) {
                if (!detail::isOrderable(element)) element.deadline = before;
            }
            if (detail::isOrderable(element)) {
                store().link(index);
                noteArrival(index);
            } else { // a pointer, emptied by `change`
                store().hold(index);
                discard(index);
            }
        });
        std::forward<Change>(change)(element);
        detail::requireOrderable(element);
        return true;
    }

    // A leased element stays in its slot, out of the order.
    void beginLease(Index index) noexcept {
        store().dequeue(index);
        ++core_.leases_;
    }

    Handle retryLease(Index index) {
        store().makeRoom();
        --core_.leases_;
        return enqueue(index);
    }

    // The holder has destroyed the element.
    void endLease(Index index) noexcept {
        store().release(index);
        --core_.leases_;
    }

    void leave(WaitList& list, Waiter& waiter) noexcept {
        bool const succeeded = list.leave(waiter);
        if (succeeded && &list == &consumers()) leaderMayOversleep_ = true;
    }

    // Calls `f` with the lock released. No wake-up may be owed at that point.
    template <class F>
    void unlocked(F f) {
        core_.mutex_.unlock();
        ScopeExit const relock([this] { core_.mutex_.lock(); });
        f();
    }

private:
    static auto deadlineOf([[maybe_unused]] E const& element) noexcept {
        if constexpr (TimedElement<E>)
            return element.deadline;
        else
            return nullptr;
    }

    BOOST_FORCEINLINE Handle enqueue(Index index) noexcept {
        Handle const handle = store().enqueue(index);
        noteArrival(index);
        return handle;
    }

    void noteArrival(Index index) noexcept {
        if (index == store().head()) leaderMayOversleep_ = true;
    }

    // An inert element's destructor runs no user code.
    template <bool Inert = std::is_trivially_destructible_v<E>>
    void discard(Index index) noexcept {
        if constexpr (Inert) {
            std::destroy_at(std::addressof(store()[index]));
            store().release(index);
        } else {
            store().spareLink(index) = std::exchange(discarded_, index);
        }
    }

    void destroyDiscarded() noexcept {
        Index const index = std::exchange(discarded_, store().spareLink(discarded_));
        unlocked([element = std::addressof(store()[index])] { std::destroy_at(element); });
        store().release(index);
    }

    // Restores the invariant of the wait lists. A removal can only make the head later.
    BOOST_NOINLINE void unlockAndWake(bool concernsConsumers) const noexcept {
        Waiter* const consumer = concernsConsumers ? wakeConsumer() : nullptr;
        Waiter* const producer = producers().wakeBy([this] { return producerAlarm().look; });
        core_.mutex_.unlock();
        if (consumer != nullptr) consumer->finishWake();
        if (producer != nullptr) producer->finishWake();
    }

    [[nodiscard]] Waiter* wakeConsumer() const noexcept {
        return consumers().wakeBy([this] {
            try {
                return consumerAlarm().look;
            } catch (...) {
                return atOnce; // the leader will ask getDelay() itself, and has a caller to tell
            }
        });
    }

    Core& core_;
    Index discarded_ = noSlot;        // a list through the slots' spare links
    bool leaderMayOversleep_ = false; // the consumers have a new head or a new leader
};

} // namespace boost::delay_queue::detail

#endif
