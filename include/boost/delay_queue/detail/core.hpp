// A queue's state under its lock, and every step that can be taken on it without waiting.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_CORE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_CORE_HPP

#include <boost/config.hpp>
#include <boost/core/no_exceptions_support.hpp>
#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/detail/element.hpp>
#include <boost/delay_queue/detail/requirements.hpp>
#include <boost/delay_queue/detail/scope_exit.hpp>
#include <boost/delay_queue/detail/state.hpp>
#include <boost/delay_queue/detail/wait/sync.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/delay_queue/options.hpp>

#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace boost::delay_queue::detail {

// If getDelay() throws, the leader is woken to ask again, since it has a caller to tell.
template <class F, class Result>
Result orIfItThrows(F f, Result otherwise) noexcept {
    Result result = otherwise;
    BOOST_TRY { result = f(); }
    BOOST_CATCH(...) {} // NOLINT(bugprone-empty-catch): `otherwise` stands
    BOOST_CATCH_END
    return result;
}

template <class E, class Allocator>
class Core {
public:
    using Element = E;
    using Sync = SyncFor<Allocator>::type;
    class Transaction;

    Core(Options const& options, Allocator const& allocator) : state_(options, allocator) {}
    Core(Core const&) = delete;
    Core& operator=(Core const&) = delete;

    ~Core() {
        for (bool again = true; again;) { // the destructor of an element may offer another
            Transaction transaction(*this);
            transaction.abandonWaiters();
            again = transaction->store.size() > 0;
            transaction.clear();
        }
    }

    [[nodiscard]] Options const& options() const noexcept { return state_.options; }

private:
    Sync::Mutex mutex_;
    State<E, Allocator, Sync> state_;
};

// Holds the lock. However it ends, it wakes whom its steps have made it necessary to wake, and
// then destroys what they have discarded. So no step has either duty.
template <class E, class Allocator>
class Core<E, Allocator>::Transaction {
    // Checked on the first use of a queue, so that an element can mention the queue's type.
    static_assert(Queueable<E, Allocator>, "DelayQueue cannot hold this type with this allocator");

public:
    using Sync = Core::Sync;
    using Clock = ClockOf<E>;

    BOOST_FORCEINLINE explicit Transaction(Core& core) : core_(locked(core)) {}
    Transaction(Transaction const&) = delete;
    Transaction& operator=(Transaction const&) = delete;

    BOOST_FORCEINLINE ~Transaction() {
        if (mayOweWakeUps())
            unlockAndWake();
        else
            core_.mutex_.unlock();
        // If nothing was discarded, the queue may be gone by now.
        if constexpr (!std::is_trivially_destructible_v<E>) {
            if (!discards_.empty()) destroyDiscards();
        }
    }

    State<E, Allocator, Sync>* operator->() const noexcept { return &core_.state_; }

    // `source` is an E const& or an E&&.
    template <class Source>
    BOOST_FORCEINLINE Handle offer(Source&& source) {
        if (!state().accepts()) return {};
        if constexpr (std::is_same_v<Source, E>)
            return arrived(store().insert(std::move_if_noexcept(source)));
        else
            return arrived(store().insert(std::as_const(source)));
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
        BOOST_TRY { return receive(std::move_if_noexcept(store()[index])); }
        BOOST_CATCH(...) {
            if (detail::isOrderable(store()[index]))
                removal.index = noSlot; // not if it was emptied
            BOOST_RETHROW
        }
        BOOST_CATCH_END
        std::terminate(); // not reached, which g++ cannot see without exceptions
    }

    BOOST_FORCEINLINE std::optional<E> extract(Index index) {
        if (index == noSlot) return std::nullopt;
        return handOver(index, []<class Source>(Source&& source) {
            return std::optional<E>(std::in_place, std::forward<Source>(source));
        });
    }

    template <bool Inert = std::is_trivially_destructible_v<E>>
    BOOST_FORCEINLINE void erase(Index index) noexcept {
        store().takeOut(index);
        discard<Inert>(index);
    }

    void clear() noexcept {
        store().takeOutAll([this](Index index) { discard(index); });
    }

    template <class Change>
    bool update(Handle handle, Change&& change) {
        Index const index = store().findQueued(handle);
        if (index == noSlot) return false;
        store().takeOut(index);
        E& element = store()[index];
        ScopeExit const putBack([&, before = deadlineOf(element)] {
            if constexpr (TimedElement<E>) {
                if (!detail::isOrderable(element)) element.deadline = before;
            }
            if (detail::isOrderable(element))
                requeue(index);
            else // a pointer, emptied by `change`
                discard(index);
        });
        std::forward<Change>(change)(element);
        detail::requireOrderable(element);
        return true;
    }

    bool cancel(Handle handle) noexcept {
        Index const index = store().findQueued(handle);
        if (index == noSlot) return store().cancelIfOut(handle);
        erase(index);
        return true;
    }

    // A leased element stays in its slot, out of the order.
    BOOST_FORCEINLINE void beginLease(Index index) noexcept {
        store().takeOut(index);
        ++state().leases;
    }

    void retryLease(Index index) noexcept {
        --state().leases;
        requeue(index);
    }

    // The holder has destroyed the element.
    BOOST_FORCEINLINE void endLease(Index index) noexcept {
        store().release(index);
        --state().leases;
    }

    void advanceTo(Phase phase) noexcept {
        if (phase <= state().phase) return;
        state().phase = phase;
        state().pace.beginExtraRound();
        mayOversleep_[DueHead::list] = true;
    }

    template <class Goal>
    void join(Goal /*goal*/, Waiter& waiter) noexcept {
        state().waitLists[Goal::list].join(waiter);
        ++state().waiters;
    }

    template <class Goal>
    void leave(Goal /*goal*/, Waiter& waiter) noexcept {
        if (state().waitLists[Goal::list].leave(waiter)) mayOversleep_[Goal::list] = true;
        --state().waiters;
    }

    void abandonWaiters() noexcept {
        for (WaitList& list : state().waitLists) list.abandonAll();
        state().waiters = 0;
    }

    // Calls `f` with the lock released. No wake-up may be owed at that point.
    template <class F>
    void unlocked(F f) {
        core_.mutex_.unlock();
        ScopeExit const relock([this] { core_.mutex_.lock(); });
        f();
    }

private:
    // A member that was set before the lock would have to be read back from memory after it.
    BOOST_FORCEINLINE static Core& locked(Core& core) { return core.mutex_.lock(), core; }

    [[nodiscard]] State<E, Allocator, Sync>& state() const noexcept { return core_.state_; }
    [[nodiscard]] Store<E, Allocator>& store() const noexcept { return state().store; }

    template <class Goal>
    [[nodiscard]] bool isAwaited() const noexcept {
        return !state().waitLists[Goal::list].empty();
    }

    static auto deadlineOf([[maybe_unused]] E const& element) noexcept {
        if constexpr (TimedElement<E>)
            return element.deadline;
        else
            return nullptr;
    }

    BOOST_FORCEINLINE Handle arrived(Index index) noexcept {
        if (index == store().head()) mayOversleep_[DueHead::list] = true;
        return store().handleOf(index);
    }

    void requeue(Index index) noexcept {
        store().putBack(index);
        arrived(index);
    }

    // An inert element's destructor runs no user code.
    template <bool Inert = std::is_trivially_destructible_v<E>>
    BOOST_FORCEINLINE void discard(Index index) noexcept {
        if constexpr (Inert) {
            std::destroy_at(std::addressof(store()[index]));
            store().release(index);
        } else {
            store().discard(index, discards_);
        }
    }

    void destroyDiscards() noexcept {
        discards_.destroyElements();
        core_.mutex_.lock();
        store().release(discards_);
        core_.mutex_.unlock();
    }

    // A removal can only make the head later, so it concerns consumers only if it is the last.
    [[nodiscard]] BOOST_FORCEINLINE bool concernsConsumers() const noexcept {
        return (mayOversleep_[DueHead::list] || state().isDrained()) && isAwaited<DueHead>();
    }

    [[nodiscard]] BOOST_FORCEINLINE bool mayOweWakeUps() const noexcept {
        return state().waiters > 0 && (concernsConsumers() || isAwaited<FreePlace>() ||
                                       isAwaited<Finished>() || isAwaited<Idle>());
    }

    // Restores the invariant of the wait lists.
    BOOST_NOINLINE void unlockAndWake() const noexcept {
        auto& s = state();
        // A wake-up that has begun holds its sleeper's mutex, so getDelay() is asked before any.
        bool const isIdleNews = isNews<Idle>(s.idleMoments, [&] { return s.isIdle(); });
        bool const isFinishNews =
            isNews<Finished>(s.finishedMoments, [&] { return s.isFinished(); });
        std::array const woken{
            concernsConsumers() ? wake<DueHead>([&] { return s.deferred(s.alarm(DueHead())); })
                                : nullptr,
            wake<FreePlace>([&] { return s.alarm(FreePlace()); }),
            wake<Finished>([&] { return s.nowIf(isFinishNews || s.isStranded()); }),
            wake<Idle>([&] { return s.nowIf(isIdleNews); })};
        core_.mutex_.unlock();
        for (Waiter* const waiter : woken) {
            if (waiter != nullptr) waiter->finishWake();
        }
    }

    template <class Goal, class GetAlarm>
    [[nodiscard]] Waiter* wake(GetAlarm alarm) const noexcept {
        return state().waitLists[Goal::list].wakeBy(
            [&] { return detail::orIfItThrows(alarm, Alarm{atOnce}).wake; });
    }

    // Counts this moment if it is one. A new leader may have seen an earlier one.
    template <class Goal, class Holds>
    [[nodiscard]] bool isNews(std::uint64_t& moments, Holds holds) const noexcept {
        auto const counts = [&] { return holds() && ++moments != 0; };
        return isAwaited<Goal>() &&
               (detail::orIfItThrows(counts, true) || mayOversleep_[Goal::list]);
    }

    Core& core_;
    Discards<E> discards_;
    std::array<bool, goalCount> mayOversleep_{}; // that list has a new leader, or a new head
};

// The way in for other drivers of a queue, such as the Asio operations.
struct CoreAccess {
    template <class Queue>
    static auto& core(Queue& queue) noexcept {
        return queue.core_;
    }
};

} // namespace boost::delay_queue::detail

#endif
