// The order in which the queued elements leave.
//
// A new element enters a small heap, `fresh_`. When that fills, its elements are sorted and chained
// into a *run*, and only the first of each run stands in a second heap, `runs_`. Both stay in cache
// with millions of elements. While elements arrive in order, as with one constant delay, the newest
// run is *open* and they are chained straight on. Among equals, runs are older than what is fresh.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_ORDER_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_ORDER_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/heap.hpp>
#include <boost/delay_queue/detail/store/slots.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace boost::delay_queue::detail {

// Only setRoom() allocates.
template <class E, class Allocator>
class Order {
public:
    // As many as can be sorted in well under a millisecond.
    static constexpr Index runLength = HasIntegerDeadline<E> ? 16384 : 8192;

    Order(Slots<E, Allocator> const& storage, Allocator const& allocator)
        : fresh_(Turn{turns}, allocator), runs_(Turn{0}, allocator), slots_(storage) {}

    // It is remembered, so that it is one element even if `<` changes its mind.
    [[nodiscard]] Index head() const noexcept { return head_; }

    // Puts an element behind its equals.
    BOOST_FORCEINLINE void add(Index index, Slot<E>& slot) noexcept {
        slot.nextInRun = noSlot;
        if (!isOpen_) {
            streak_ = (streak_ + 1) & -int{isInOrder(slot)}; // back to 0 without a branch
            newest_ = index;
            if (streak_ >= streakToOpen && tryToOpenRun()) return;
        } else if (isInOrder(slot)) {
            streak_ = (std::min)(streak_ + 1, streakToOpen);
            return chain(std::exchange(newest_, index), index);
        } else if (streak_ > costOfStray) {
            streak_ -= costOfStray;
        } else {
            closeRun();
        }
        if (fresh_.spareLeaves() == 0) [[unlikely]]
            spill();
        fresh_.push(index, enterAs(Place::fresh));
        findHead();
    }

    BOOST_FORCEINLINE void remove(Index index, Slot<E> const& slot) noexcept {
        Place const place = slot.place;
        if (index == newest_) forgetNewest(place);
        if (index == fresh_.top().tag.slot()) { // its leaf is known without waiting for its slot
            fresh_.eraseTop();
        } else if (place.is(Place::fresh)) {
            fresh_.erase(place.leaf());
        } else if (place.isBehind()) {
            return chain(place.previous(), slot.nextInRun);
        } else if (slot.nextInRun == noSlot) {
            runs_.erase(place.leaf());
        } else {
            prefetchLater(slots_[slot.nextInRun].nextInRun);
            runs_.replace(place.leaf(), slot.nextInRun, enterAs(Place::firstOfRun));
        }
        findHead();
    }

    void clear() noexcept {
        fresh_.clear();
        runs_.clear();
        closeRun();
        head_ = noSlot;
    }

    // For `count` elements, a power of two or none.
    void setRoom(Index count) {
        static_assert(std::has_single_bit(runLength)); // here, where E is complete
        static_assert(2 * shortRun <= runLength && runLength < 65536);
        // Where sorting is cheap, fresh_ stays a small part of the queue. Consumers then mostly
        // read runs_, which is not in a producer's cache.
        Index const length =
            HasIntegerDeadline<E> ? std::clamp(count / 64, 2 * shortRun, runLength) : runLength;
        fresh_.resize((std::min)(count, length), enterAs(Place::fresh));
        runs_.resize(count > 0 ? (std::max)(count / averageRun, Index{4}) : 0,
                     enterAs(Place::firstOfRun));
    }

    // Whether `count` elements are in order, each at the place that its slot says.
    [[nodiscard]] bool verify(Index count) const {
        auto const holdsAs = [&](Place::Kind kind) {
            return [&, kind](Index index, Leaf leaf) {
                Place place(kind, leaf);
                for (Index before = head_; index != noSlot;
                     index = slots_[before = index].nextInRun) {
                    Slot<E> const& slot = slots_[index];
                    if (count-- == 0 || slot.place != place || isBefore(slot, slots_[before]))
                        return false;
                    place = Place::behind(index);
                }
                return true;
            };
        };
        return (count == 0) == (head_ == noSlot) && fresh_.verify(holdsAs(Place::fresh)) &&
               runs_.verify(holdsAs(Place::firstOfRun)) && count == 0 &&
               (newest_ == noSlot ? !isOpen_ : slots_[newest_].place.isQueued()) &&
               (!isOpen_ || slots_[newest_].nextInRun == noSlot);
    }

private:
    static constexpr Index turns = Heap<E, Allocator>::turns; // each heap has its own range
    static constexpr int streakToOpen = 32;
    static constexpr int streakToMerge = 4096; // to open a run when runs_ is full
    static constexpr int costOfStray = 4;

    // runs_ has a leaf for so many elements. When it is full, three runs in four are short.
    static constexpr Index averageRun = 128;
    static constexpr Index shortRun = 4 * averageRun;
    static_assert(std::has_single_bit(averageRun) && std::has_single_bit(turns));
    static_assert(maxElements / averageRun < Index{1} << Place::leafBits);
    static_assert(maxElements / averageRun < turns && 2 * turns <= Index(Tag::firstBlankTurn));

    BOOST_FORCEINLINE static bool isBefore(Slot<E> const& a, Slot<E> const& b) noexcept {
        return Key<E>::of(a.element) < Key<E>::of(b.element);
    }

    [[nodiscard]] BOOST_FORCEINLINE bool isInOrder(Slot<E> const& arrival) const noexcept {
        return newest_ == noSlot || !isBefore(arrival, slots_[newest_]);
    }

    [[nodiscard]] auto enterAs(Place::Kind kind) const noexcept {
        return [this, kind](Index index, Leaf leaf) {
            Slot<E>& slot = slots_[index];
            slot.place = {kind, leaf};
            return Key<E>::of(slot.element);
        };
    }

    BOOST_FORCEINLINE void findHead() noexcept {
        Entry<E> first = fresh_.top();
        if (runs_.size() > 0) first.keepFirst(runs_.top());
        head_ = first.tag.slot();
    }

    BOOST_FORCEINLINE void chain(Index previous, Index next) noexcept {
        if (previous != noSlot) slots_[previous].nextInRun = next;
        if (next != noSlot) slots_[next].place = Place::behind(previous);
    }

    // With newest_ as its only element. That takes a leaf, and another for what is fresh.
    BOOST_NOINLINE bool tryToOpenRun() noexcept {
        if (runs_.spareLeaves() < 2 && streak_ < streakToMerge) return false;
        Index const first = newest_;
        if (fresh_.size() > 0) spill();
        addRun(first);
        newest_ = first, streak_ = streakToOpen, isOpen_ = true;
        findHead();
        return true;
    }

    void closeRun() noexcept { newest_ = noSlot, streak_ = 0, isOpen_ = false; }

    // An open run can go on from its previous element unless a stray might equal what comes next.
    // If it empties, the streak is kept, so that the next arrival opens another.
    void forgetNewest(Place place) noexcept {
        if (isOpen_ && fresh_.size() > 0) return closeRun();
        isOpen_ = isOpen_ && place.isBehind();
        newest_ = isOpen_ ? place.previous() : noSlot;
    }

    BOOST_NOINLINE void spill() noexcept { closeRun(), addRun(chainFresh()); }

    // Empties fresh_ into a chain, and returns its first.
    Index chainFresh() noexcept {
        Index const first = fresh_.top().tag.slot();
        fresh_.drain([this, last = noSlot](Index i) mutable { chain(std::exchange(last, i), i); });
        return first;
    }

    // fresh_ is empty.
    void addRun(Index first) noexcept {
        if (runs_.spareLeaves() == 0) mergeTwoRuns();
        runs_.push(first, enterAs(Place::firstOfRun));
    }

    // Two short runs with consecutive turns. While runs_ is full, half of such pairs are short.
    std::array<Leaf, 2> findShortNeighbours() noexcept {
        auto const isShort = [this](Leaf leaf) {
            Index index = runs_[leaf].slot();
            for (Index n = 0; n < shortRun && index != noSlot; ++n) index = slots_[index].nextInRun;
            return index == noSlot;
        };
        while (true) {
            Leaf const older{(probe_ += 0x9E3779B1) % runs_.size()}; // scatters over all leaves
            Leaf newer = older;
            for (Index i = 0; i < runs_.size(); ++i) {
                Tag const tag = runs_[Leaf{i}];
                if (tag > runs_[older] && (newer == older || tag < runs_[newer])) newer = Leaf{i};
            }
            if (newer != older && isShort(older) && isShort(newer)) return {older, newer};
        }
    }

    // Runs thin out as their elements leave, and this keeps their number bounded. Merging
    // neighbours keeps equals in order. They are sorted in fresh_, which is empty.
    BOOST_NOINLINE void mergeTwoRuns() noexcept {
        auto const [older, newer] = findShortNeighbours();
        for (Leaf const leaf : {older, newer}) {
            for (Index i = runs_[leaf].slot(); i != noSlot;
                 i = std::exchange(slots_[i].nextInRun, noSlot))
                fresh_.push(i, enterAs(Place::fresh));
        }
        Index const first = chainFresh();
        bool const isOlderFirst = first == runs_[older].slot();
        runs_.erase(isOlderFirst ? newer : older);
        runs_.replace(isOlderFirst ? older : newer, first, enterAs(Place::firstOfRun));
    }

    // For the slot after the first of a run. Among many runs it is not needed soon, and finding its
    // page stalls the processor; in a batch, the stalls overlap. By the time that it is needed the
    // processor has forgotten the page, so the runs that are about to lead are fetched again.
    void prefetchLater(Index index) noexcept {
        constexpr Index manyRuns = 64;
        if (runs_.size() < manyRuns) return slots_.prefetch(index);
        toFetch_[fetchCount_++ % toFetch_.size()] = index;
        if (fetchCount_ % toFetch_.size() != 0) return;
        for (Index const slot : toFetch_) slots_.prefetch(slot);
        for (Tag const first : runs_.nearTop(manyRuns / 2)) {
            if (slots_.exists(first.slot())) slots_.prefetch(slots_[first.slot()].nextInRun);
        }
    }

    Index head_ = noSlot;
    Index newest_ = noSlot; // the last of the open run, or else the last arrival if it is queued
    int streak_ = 0;        // arrivals in order; the strays of an open run use it up
    bool isOpen_ = false;
    Heap<E, Allocator> fresh_;
    Heap<E, Allocator> runs_;
    Slots<E, Allocator> const& slots_;
    Index probe_ = 0;
    Index fetchCount_ = 0;
    std::array<Index, 16> toFetch_{};
};

} // namespace boost::delay_queue::detail

#endif
