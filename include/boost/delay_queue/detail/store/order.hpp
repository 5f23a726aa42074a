// The order in which the queued elements leave.
//
// A *run* is a chain of slots in order. The newest run is the *line*, and an element that comes no
// sooner than its last is chained on, which is all that one constant delay needs. The others enter
// a small heap, `fresh_`. When that fills, they are sorted into the next line, and the old line
// becomes one of `runs_`, a heap that holds only the first of each. Both heaps stay in cache with
// millions of elements. Among equals, runs are older than the line, and that than what is fresh.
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

    explicit Order(Slots<E, Allocator> const& storage)
        : fresh_(storage, Place::fresh, Turn{2 * turns}),
          runs_(storage, Place::firstOfRun, Turn{0}), slots_(storage) {}

    [[nodiscard]] Index size() const noexcept { return size_; }

    // It is remembered, so that it is one element even if `<` changes its mind.
    [[nodiscard]] Index head() const noexcept { return head_; }

    // Given a head, the element after it or an equal of that element; or noSlot.
    [[nodiscard]] Index second() noexcept {
        Entry<E> second = fresh_.topWithout(head_);
        second.keepFirst(runs_.topWithout(head_));
        for (Index const index : {first_, slots_[head_].nextInRun}) {
            if (index != noSlot && index != head_) second.keepFirst(entryInLine(index));
        }
        return second.tag.slot();
    }

    // Puts an element behind its equals.
    BOOST_FORCEINLINE void add(Index index, Slot<E>& slot) noexcept {
        ++size_;
        if (tryToJoinLine(index, slot)) return;
        slot.nextInRun = noSlot;
        fresh_.push(index, slot);
        if (index == fresh_.topSlot()) findHead();
        if (fresh_.isFull() || ++strays_ == mostStrays) [[unlikely]]
            spill();
    }

    BOOST_FORCEINLINE void remove(Index index, Slot<E> const& slot) noexcept {
        Place const place = slot.place;
        Index const next = slot.nextInRun;
        --size_;
        if (index == fresh_.topSlot()) { // its leaf is known without waiting for its slot
            fresh_.eraseTop();
        } else if (place.isBehind()) {
            linkFrom(place.previous()) = next;
            if (next != noSlot) slots_[next].place = place;
            if (index == last_) last_ = place.previous(), isOpen_ = false;
        } else if (place.is(Place::fresh)) {
            fresh_.erase(place.leaf());
        } else if (next == noSlot) {
            runs_.erase(place.leaf());
        } else {
            prefetchLater(slots_[next].nextInRun);
            runs_.replace(place.leaf(), next, slots_[next]);
        }
        if (index == head_) findHead();
    }

    void clear() noexcept {
        fresh_.clear();
        runs_.clear();
        head_ = first_ = last_ = noSlot;
        size_ = 0;
    }

    // For `count` elements, a power of two or none.
    void setRoom(Index count) {
        static_assert(std::has_single_bit(runLength) && runLength < 65536); // E is complete here
        // Where sorting is cheap, fresh_ stays a small part of the queue. Consumers then mostly
        // read runs_, which is not in a producer's cache. But few offers should have to sort.
        Index const least = std::clamp<Index>(count / 2, 2048, 4096);
        Index const length =
            HasIntegerDeadline<E> ? std::clamp<Index>(count / 16, least, runLength) : runLength;
        bool const needsHeaps = count > few || fresh_.size() > 0;
        fresh_.resize(needsHeaps ? (std::max)((std::min)(count, length), fresh_.size() + 1) : 0);
        runs_.resize(needsHeaps ? (std::max)(count / averageRun, Index{4}) : 0);
    }

    // Whether all elements are in order, each at the place that its slot says.
    [[nodiscard]] bool verify() const {
        Index left = size_;
        auto const isRun = [&](Index index, Place place) {
            for (Index before = head_; index != noSlot; index = slots_[before = index].nextInRun) {
                Slot<E> const& slot = slots_[index];
                if (left-- == 0 || slot.place != place || isBefore(slot, slots_[before]))
                    return false;
                place = Place::behind(index);
            }
            return true;
        };
        Index last = first_;
        while (last != noSlot && slots_[last].nextInRun != noSlot) last = slots_[last].nextInRun;
        return (size_ == 0) == (head_ == noSlot) && isRun(first_, Place::behind(noSlot)) &&
               fresh_.verify(isRun) && runs_.verify(isRun) && left == 0 && last == last_;
    }

private:
    static constexpr Index few = 16; // so many are quicker to keep in the line than in a heap

    // A distant last keeps all others out of the line. After so many, a spill starts another.
    static constexpr Index mostStrays = 32768;

    // runs_ has a leaf for so many elements. When it is full, three runs in four are short.
    static constexpr Index averageRun = 128;
    static constexpr Index shortRun = 4 * averageRun;

    static constexpr Index turns = Heap<E, Allocator>::turns; // for each of runs_, line and fresh_
    static_assert(std::has_single_bit(averageRun) && std::has_single_bit(turns));
    static_assert(maxElements / averageRun < Index{1} << Place::leafBits);
    static_assert(maxElements / averageRun < turns && 3 * turns <= Index(Tag::firstBlankTurn));

    BOOST_FORCEINLINE static bool isBefore(Slot<E> const& a, Slot<E> const& b) noexcept {
        return Key<E>::of(a.element) < Key<E>::of(b.element);
    }

    // An element must not get ahead of a fresh equal. So, while any is fresh, the line takes only
    // those that come no sooner than its last; and once that last has left, it takes none.
    BOOST_FORCEINLINE bool tryToJoinLine(Index index, Slot<E>& slot) noexcept {
        if (fresh_.size() == 0) isOpen_ = true;
        if (!isOpen_) return false;
        Index previous = last_;
        while (previous != noSlot && isBefore(slot, slots_[previous])) {
            if (size_ > few || fresh_.size() > 0) return false;
            previous = slots_[previous].place.previous();
        }
        joinLine(previous, index, slot);
        if (previous == noSlot) findHead();
        strays_ = 0;
        return true;
    }

    BOOST_FORCEINLINE void joinLine(Index previous, Index index, Slot<E>& slot) noexcept {
        slot.nextInRun = previous == last_ ? noSlot : linkFrom(previous); // saves a cache miss
        slot.place = Place::behind(previous);
        linkFrom(previous) = index;
        if (previous == last_)
            last_ = index;
        else
            slots_[slot.nextInRun].place = Place::behind(index);
    }

    Index& linkFrom(Index previous) noexcept {
        return previous != noSlot ? slots_[previous].nextInRun : first_;
    }

    [[nodiscard]] Entry<E> entryInLine(Index index) const noexcept {
        return {Key<E>::of(slots_[index].element), Tag::of(Turn{turns}, index)};
    }

    BOOST_FORCEINLINE void findHead() noexcept {
        head_ = first_;
        if (fresh_.size() + runs_.size() == 0) return;
        Entry<E> first = fresh_.top();
        if (runs_.size() > 0) first.keepFirst(runs_.top());
        if (first_ != noSlot) first.keepFirst(entryInLine(first_));
        head_ = first.tag.slot();
    }

    // Takes the line away, and returns its first.
    Index endLine() noexcept { return last_ = noSlot, std::exchange(first_, noSlot); }

    BOOST_NOINLINE void spill() noexcept {
        if (Index const first = endLine(); first != noSlot) {
            if (runs_.isFull()) mergeTwoRuns();
            runs_.push(first, slots_[first]);
        }
        fresh_.drain([this](Index index) { joinLine(last_, index, slots_[index]); });
        strays_ = 0;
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
    // neighbours keeps equals in order. They are merged in the line, which is empty.
    void mergeTwoRuns() noexcept {
        auto const [older, newer] = findShortNeighbours();
        for (Index a = runs_[older].slot(), b = runs_[newer].slot(); a != noSlot || b != noSlot;) {
            Index& next = a == noSlot || (b != noSlot && isBefore(slots_[b], slots_[a])) ? b : a;
            Index const index = std::exchange(next, slots_[next].nextInRun);
            joinLine(last_, index, slots_[index]);
        }
        Index const first = endLine();
        bool const isOlderFirst = first == runs_[older].slot();
        runs_.erase(isOlderFirst ? newer : older);
        runs_.replace(isOlderFirst ? older : newer, first, slots_[first]);
    }

    // For the slot after the first of a run. Among many runs it is not needed soon, and finding its
    // page stalls the processor; in a batch, the stalls overlap. By the time that it is needed the
    // processor has forgotten the page, so the runs that are about to lead are fetched again.
    void prefetchLater(Index index) noexcept {
        constexpr Index manyRuns = 64;
        if (runs_.size() < manyRuns) return slots_.prefetch(index);
        toFetch_[fetchCount_++ % toFetch_.size()] = index;
        if (fetchCount_ % toFetch_.size() != 0) return;
        for (Index const slot : toFetch_) slots_.prefetch(slots_.exists(slot) ? slot : noSlot);
        for (Entry<E> const& first : runs_.nearTop(manyRuns / 2)) {
            if (!first.tag.isBlank()) slots_.prefetch(slots_[first.tag.slot()].nextInRun);
        }
    }

    Index size_ = 0;
    Index head_ = noSlot;
    Index first_ = noSlot; // of the line
    Index last_ = noSlot;
    Index strays_ = 0; // how many in a row have entered fresh_
    bool isOpen_ = true;
    Heap<E, Allocator> fresh_;
    Heap<E, Allocator> runs_;
    Slots<E, Allocator> const& slots_;
    Index probe_ = 0;
    Index fetchCount_ = 0;
    std::array<Index, 16> toFetch_{};
};

} // namespace boost::delay_queue::detail

#endif
