// All that a queue's lock guards, and what follows from it: when each goal will be reached.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STATE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STATE_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/element.hpp>
#include <boost/delay_queue/detail/store/store.hpp>
#include <boost/delay_queue/detail/wait/alarm.hpp>
#include <boost/delay_queue/detail/wait/goal.hpp>
#include <boost/delay_queue/detail/wait/sleep_policy.hpp>
#include <boost/delay_queue/detail/wait/wait_list.hpp>
#include <boost/delay_queue/options.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace boost::delay_queue::detail {

// In the order in which they come.
enum class Phase : std::uint8_t { open, closed, halted };

template <class E, class Allocator, class Sync>
struct State {
    State(Options const& settings, Allocator const& allocator)
        : store(allocator), options(detail::validated(settings)) {}

    [[nodiscard]] std::size_t placesTaken() const noexcept { return store.size() + leases; }
    [[nodiscard]] bool hasRoom() const noexcept { return placesTaken() < options.capacity; }
    [[nodiscard]] bool accepts() const noexcept { return !isClosed() && hasRoom(); }
    [[nodiscard]] bool isClosed() const noexcept { return phase != Phase::open; }
    [[nodiscard]] bool isHalted() const noexcept { return phase == Phase::halted; }
    [[nodiscard]] bool isDrained() const noexcept { return isClosed() && placesTaken() == 0; }
    [[nodiscard]] bool isFinished() const noexcept { return placesTaken() == 0; }
    [[nodiscard]] bool isStranded() const noexcept { return isHalted() && leases == 0; }
    [[nodiscard]] bool isIdle() { return leases == 0 && dueHead() == noSlot; }

    // The element that is delivered next, due or not; or noSlot.
    [[nodiscard]] Index nextOut() const noexcept { return isHalted() ? noSlot : store.head(); }
    [[nodiscard]] Index dueHead() { return alarm(DueHead()).isNow() ? nextOut() : noSlot; }

    [[nodiscard]] std::chrono::nanoseconds delayOf(Index index) const {
        return delay_queue::toNanoseconds(detail::subject(store[index]).getDelay());
    }

    static Alarm nowIf(bool isReached) noexcept { return {isReached ? atOnce : never}; }

    // When a goal will be reached, if nobody changes the queue.

    [[nodiscard]] BOOST_FORCEINLINE Alarm alarm(DueHead /*goal*/) {
        Alarm const next =
            nextOut() != noSlot ? alarmOf(nextOut()) : nowIf(isHalted() || isDrained());
        if (!next.isNow()) pace.endRound();
        return next;
    }

    [[nodiscard]] Alarm alarm(FreePlace /*goal*/) const noexcept {
        return nowIf(isClosed() || hasRoom());
    }

    [[nodiscard]] Alarm alarm(Finished goal) const noexcept {
        return nowIf(hasBeen(goal) || isStranded());
    }

    [[nodiscard]] Alarm alarm(Idle goal) {
        if (idleMoments != goal.momentsBefore || isIdle()) return {atOnce};
        if (TimedOn<E, Instant::clock> || isManual<ClockOf<E>>) return {never};
        // Any other clock may go back, so that the head is no longer due.
        return {never, delay_queue::deadlineAfter(lastNow, options.recheck)};
    }

    [[nodiscard]] bool hasBeen(Finished goal) const noexcept {
        return finishedMoments != goal.momentsBefore || isFinished();
    }

    // The same for a call that is in its wait list, to which the tolerance applies.
    template <class Goal>
    [[nodiscard]] Alarm alarmForWaiter(Goal goal, Instant now, bool isLastChance = false) {
        lastNow = (std::max)(lastNow, now);
        Alarm const ready = alarm(goal);
        if constexpr (std::same_as<Goal, DueHead>) {
            if (ready.isNow()) pace.beginRoundIfTime(now, options);
            if (ready.isNow() && isLastChance) pace.beginExtraRound();
            return deferred(ready);
        } else {
            return ready;
        }
    }

    // Only an element is put off, and only in real time.
    [[nodiscard]] Alarm deferred(Alarm head) const noexcept {
        return isManual<ClockOf<E>> || nextOut() == noSlot ? head : pace.defer(head);
    }

    [[nodiscard]] Instant runningFrom(Instant due, Instant now, std::chrono::nanoseconds lead) {
        return pace.runningFrom(due, [this] { return secondDue(); }, now, lead, options);
    }

    [[nodiscard]] Instant loopWake(Alarm ready) {
        return pace.loopWake(ready, [this] { return secondDue(); }, options);
    }

    Phase phase = Phase::open;
    Index leases = 0;
    Index waiters = 0;        // in all the lists, so that most calls need not look at each
    Instant lastNow = atOnce; // the latest reading of the steady clock
    Store<E, Allocator> store;
    Options const options;
    std::array<WaitList, goalCount> waitLists;
    Pace pace;
    std::uint64_t finishedMoments = 0;
    std::uint64_t idleMoments = 0;

private:
    [[nodiscard]] BOOST_FORCEINLINE Alarm expected(Index index) const {
        if constexpr (TimedElement<E>)
            return detail::alarmAt<Sync>(store[index].deadline, options.recheck);
        else
            return detail::alarmIn<Sync>(delayOf(index), options.recheck);
    }

    [[nodiscard]] Instant secondDue() {
        Index const second = store.second();
        return second != noSlot ? expected(second).due : never;
    }

    BOOST_FORCEINLINE Alarm alarmOf(Index index) {
        Alarm const alarm = expected(index);
        if constexpr (TimedOn<E, Instant::clock>) {
            // This clock never goes back, so an old reading is enough to prove a deadline passed.
            if (alarm.due > lastNow) lastNow = Sync::now();
            if (alarm.due <= lastNow) return {atOnce};
        }
        return alarm;
    }
};

} // namespace boost::delay_queue::detail

#endif
