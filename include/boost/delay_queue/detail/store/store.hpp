// The queued elements, their order and their handles. It knows nothing of locks or waiting.
//
// A new element enters a small heap, `fresh_`. When that fills, its elements are sorted and
// chained into a run, and only the first of each run stands in a second heap, `runs_`. Both heaps
// stay in cache with millions of elements, and no call moves more than one small heap's worth.
// Runs are older than anything fresh and have the lower tickets, so equal elements leave in the
// order they came.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_STORE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_STORE_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/scope_exit.hpp>
#include <boost/delay_queue/detail/store/entry.hpp>
#include <boost/delay_queue/detail/store/heap.hpp>
#include <boost/delay_queue/detail/store/slots.hpp>
#include <boost/delay_queue/handle.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace boost::delay_queue::detail {

// A slot is *queued* (ordered, and named by a handle), *held* (its element is alive, but leased
// or about to be destroyed) or vacant.
template <class E, class Allocator>
class Store {
public:
    // As many as can be sorted in well under a millisecond.
    static constexpr Index runLength = HasIntegerDeadline<E> ? 16384 : 8192;

    // Serial numbers start from the time so that handles differ even where the count of stores
    // repeats: after 2^32 stores, or between Windows DLLs, which each keep their own.
    explicit Store(Allocator const& allocator, std::uint64_t lastSerial = timeAsSerial())
        : fresh_(freshTickets, allocator), runs_(0, allocator), slots_(allocator),
          lastSerial_(lastSerial) {}

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] Index head() const noexcept { return slotOf(head_); } // noSlot if empty
    E& operator[](Index index) const noexcept { return slots_[index].element; }

    [[nodiscard]] Index findQueued(Handle handle) const noexcept {
        Index const index = find(handle);
        return index != noSlot && slots_[index].isQueued() ? index : noSlot;
    }

    [[nodiscard]] Handle handleOf(Index index) const noexcept {
        return {slots_[index].serial, id_, index};
    }

    static Index indexOf(Handle handle) noexcept { return handle.slot_; }

    bool cancelIfOut(Handle handle) noexcept {
        Index const index = find(handle);
        if (index == noSlot || slots_[index].previous != Slot<E>::out) return false;
        slots_[index].previous = Slot<E>::cancelled;
        return true;
    }

    [[nodiscard]] bool isCancelled(Index index) const noexcept {
        return slots_[index].previous == Slot<E>::cancelled;
    }

    [[nodiscard]] Index find(Handle handle) const noexcept {
        bool const found = handle && handle.store_ == id_ && slots_.exists(handle.slot_) &&
                           slots_[handle.slot_].serial == handle.serial_;
        return found ? handle.slot_ : noSlot;
    }

    // Visits queued slots, in no particular order, until `wanted(index, element)` is true.
    template <class Predicate>
    [[nodiscard]] Index findIf(Predicate wanted) const {
        return slots_.findQueued(wanted);
    }

    // `visit(index, element)` may dequeue and release the slot that it is given.
    template <class Visitor>
    void forEach(Visitor visit) const {
        slots_.findQueued([&](Index index, E const& element) {
            visit(index, element);
            return false;
        });
    }

    // All that can throw on the way to one enqueue() or link().
    void makeRoom() {
        if (!fresh_.hasRoom()) [[unlikely]]
            freeLeaves();
    }

    template <class Source>
    BOOST_FORCEINLINE Index insert(Source&& source) {
        makeRoom();
        Index const index = slots_.emplace(std::forward<Source>(source));
        slots_[index].serial = ++lastSerial_;
        ++size_;
        link(index);
        return index;
    }

    void putBack(Index index) noexcept {
        makeRoom();
        ++size_;
        link(index);
    }

    void discard(Index index, Discards<E>& discards) noexcept {
        slots_[index].serial = Slot<E>::held;
        slots_[index].next = index;
        slots_[index].nextDiscard = std::exchange(discards.first, &slots_[index]);
    }

    void release(Discards<E> discards) noexcept {
        for (Slot<E>* slot = discards.first; slot != nullptr; slot = slot->nextDiscard)
            release(slot->next);
    }

    // Queued to held.
    BOOST_FORCEINLINE void takeOut(Index index) noexcept {
        unlink(index);
        hold(index);
    }

    // Held to vacant, once the element is destroyed.
    void release(Index index) noexcept { slots_.release(index); }

    // Dequeues everything, without comparing, and calls `held(index)` for each.
    template <class F>
    void takeOutAll(F held) noexcept {
        fresh_.clear();
        runs_.clear();
        elect();
        gap_ = {};
        forEach([&](Index index, E const& /*element*/) {
            hold(index);
            held(index);
        });
    }

    // Takes an element out of the order. It may change until link() or hold().
    BOOST_FORCEINLINE void unlink(Index index) noexcept {
        // The head's ticket is at hand, so the heap need not wait for its slot to be read.
        Index const previous = index == head() ? isFirst + ticketOf(head_) : slots_[index].previous;
        if (previous >= isFirst + freshTickets)
            fresh_.erase(previous - isFirst);
        else
            leaveRun(index);
        elect();
    }

    // Puts an element into the order, behind its equals.
    BOOST_FORCEINLINE void link(Index index) noexcept {
        slots_[index].next = noSlot;
        fresh_.push(index, issuer());
        elect();
    }

    void hold(Index index) noexcept {
        slots_[index].previous = Slot<E>::out;
        --size_;
    }

    // A held slot's link is free for its holder to use.
    Index& spareLink(Index index) noexcept { return slots_[index].next; }

    void reserve(std::size_t count) {
        slots_.reserve(count);
        reserveHeaps(static_cast<Index>(count));
    }

    void shrinkToFit() {
        ScopeExit const reelect([this] { elect(); }); // a step may throw after reissuing tickets
        slots_.shrinkToFit();
        fresh_.shrinkToFit(issuer());
        runs_.shrinkToFit(issuer());
    }

private:
    // Slot::previous is the slot before it in its run or, for a slot that stands in a heap,
    // isFirst plus its ticket.
    static constexpr Index isFirst = maxSlots;
    static constexpr Index freshTickets = Heap<E, Allocator>::tickets;

    struct Gap {
        Index previous = noSlot;
        Index next = noSlot;
    };

    static std::uint64_t timeAsSerial() noexcept {
        auto const ticks = std::chrono::steady_clock::now().time_since_epoch().count();
        return static_cast<std::uint64_t>(ticks) % (std::uint64_t{1} << 62U) + Slot<E>::held;
    }

    BOOST_FORCEINLINE Entry<E> enter(Index index, Index ticket) noexcept {
        Slot<E>& slot = slots_[index];
        slot.previous = isFirst + ticket;
        return {KeyOf<E>::make(slot.element), tagOf(ticket, index)};
    }

    auto issuer() noexcept {
        return [this](Index index, Index ticket) { return enter(index, ticket); };
    }

    // The head is remembered, so that it is one element even if `<` changes its mind.
    BOOST_FORCEINLINE void elect() noexcept {
        Entry<E> head = fresh_.top();
        if (runs_.size() > 0) head.play(runs_.top().key, runs_.top().tag);
        head_ = head.tag;
    }

    void leaveRun(Index index) noexcept {
        closeGap();
        Index const previous = slots_[index].previous;
        Index const next = slots_[index].next;
        if (previous < isFirst) {
            gap_ = {previous, next};
            slots_.prefetch(previous);
            slots_.prefetch(next);
        } else if (Index const ticket = previous - isFirst; next == noSlot) {
            runs_.erase(ticket);
        } else {
            prefetchLater(slots_[next].next);
            runs_.demote(ticket, enter(next, ticket));
        }
    }

    // The neighbours of an element taken from inside a run are far off in memory. Joining them
    // only when a run is next looked at hides the wait.
    void closeGap() noexcept {
        if (gap_.previous == noSlot) return;
        slots_[gap_.previous].next = gap_.next;
        if (gap_.next != noSlot) slots_[gap_.next].previous = gap_.previous;
        gap_ = {};
    }

    // For the slot after the first of a run. Among many runs it is not needed soon, and finding its
    // page stalls the processor; in a batch, the stalls overlap. By the time that it is needed the
    // processor has forgotten the page, so the runs that are about to lead are fetched again.
    void prefetchLater(Index index) noexcept {
        constexpr Index few = 64;
        if (runs_.size() < few) return slots_.prefetch(index);
        wanted_[wantedCount_++ % wanted_.size()] = index;
        if (wantedCount_ % wanted_.size() != 0) return;
        for (Index const wanted : wanted_) slots_.prefetch(wanted);
        for (Tag const tag : runs_.finalists(few / 2)) {
            if (slots_.exists(slotOf(tag))) slots_.prefetch(slots_[slotOf(tag)].next);
        }
    }

    // Runs thin out as their elements leave. Allowing for that now keeps memory flat later.
    void reserveHeaps(Index count) {
        fresh_.reserve((std::min)(count, runLength - 1));
        if (count >= runLength) runs_.reserve(count / 256);
    }

    BOOST_NOINLINE void freeLeaves() {
        reserveHeaps(size_);
        if (fresh_.size() == runLength)
            spill();
        else
            fresh_.repack(issuer());
        elect();
    }

    // Turns all of fresh_ into one run.
    void spill() {
        if (!runs_.hasRoom()) runs_.repack(issuer()); // may throw, so it comes first
        Index const first = slotOf(fresh_.top().tag);
        fresh_.drain([this, last = noSlot](std::span<Tag const> tags) mutable {
            for (Tag const tag : tags) {
                if (last != noSlot) slots_[last].next = slotOf(tag);
                slots_[slotOf(tag)].previous = std::exchange(last, slotOf(tag));
            }
        });
        runs_.push(first, issuer());
    }

    Tag head_ = tagOf(noSlot, noSlot);
    Index size_ = 0;
    Gap gap_;
    Heap<E, Allocator> fresh_;
    Heap<E, Allocator> runs_;
    Slots<E, Allocator> slots_;
    std::uint64_t lastSerial_;
    std::uint32_t id_ = StoreCount::value++;
    Index wantedCount_ = 0;
    std::array<Index, 16> wanted_{};
};

} // namespace boost::delay_queue::detail

#endif
