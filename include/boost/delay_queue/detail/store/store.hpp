// The elements, their order and their handles. It knows nothing of locks or waiting.
//
//            insert          takeOut         release, or discard and then release
//   vacant ---------> queued <=======> out ---------------------------------------> vacant
//                            putBack
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_STORE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_STORE_HPP

#include <boost/assert.hpp>
#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/order.hpp>
#include <boost/delay_queue/detail/store/slots.hpp>
#include <boost/delay_queue/handle.hpp>
#include <boost/throw_exception.hpp>

#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

namespace boost::delay_queue::detail {

// Elements that are yet to be destroyed. They are linked by address, so that needs no lock.
template <class E>
struct Discards {
    [[nodiscard]] bool empty() const noexcept { return first == nullptr; }

    void destroyElements() const noexcept {
        for (Slot<E>* slot = first; slot != nullptr; slot = slot->nextDiscarded)
            std::destroy_at(std::addressof(slot->element));
    }

    Slot<E>* first = nullptr;
};

// An element that is out keeps its room in the order, so only insert() and reserve() need more.
template <class E, class Allocator>
class Store {
public:
    // Serial numbers start from the time so that handles differ even where the count of stores
    // repeats: after 2^32 stores, or between Windows DLLs, which each keep their own.
    explicit Store(Allocator const& allocator, std::uint64_t lastSerial = timeAsSerial())
        : lastSerial_(lastSerial), slots_(allocator), order_(slots_) {}

    [[nodiscard]] std::size_t size() const noexcept { return order_.size(); }
    [[nodiscard]] Index head() const noexcept { return order_.head(); } // noSlot if empty
    [[nodiscard]] Index second() noexcept { return order_.second(); }
    E& operator[](Index index) const noexcept { return slots_[index].element; }

    [[nodiscard]] Handle handleOf(Index i) const noexcept { return {slots_[i].serial, id_, i}; }
    static Index indexOf(Handle handle) noexcept { return handle.slot_; }

    [[nodiscard]] Index findQueued(Handle handle) const noexcept {
        return find(handle, [](Place place) { return place.isQueued(); });
    }

    // Visits queued slots, in no particular order, until `wanted(index, element)` is true.
    template <class Predicate>
    [[nodiscard]] Index findIf(Predicate wanted) const {
        return slots_.findIf(wanted);
    }

    // `visit(index, element)` may take out and release the slot that it is given.
    template <class Visitor>
    void forEach(Visitor visit) const {
        slots_.findIf([&](Index i, E const& element) { return visit(i, element), false; });
    }

    template <class Source>
    BOOST_FORCEINLINE Index insert(Source&& source) {
        if (slots_.used() == room_) [[unlikely]]
            makeRoom(room_ + std::size_t{1});
        auto const [index, slot] = slots_.emplace(std::forward<Source>(source));
        slot.serial = ++lastSerial_;
        order_.add(index, slot);
        return index;
    }

    // The element may change while it is out.
    BOOST_FORCEINLINE void takeOut(Index index) noexcept {
        BOOST_ASSERT(slots_[index].place.isQueued());
        order_.remove(index, slots_[index]);
        markOut(index);
    }

    // Compares nothing, and calls `f(index)` for each.
    template <class F>
    void takeOutAll(F f) noexcept {
        order_.clear();
        forEach([&](Index index, E const& /*element*/) { markOut(index), f(index); });
    }

    BOOST_FORCEINLINE void putBack(Index index) noexcept {
        BOOST_ASSERT(!slots_[index].place.isQueued() && !isCancelled(index));
        order_.add(index, slots_[index]);
    }

    // Marks an element that is out as not to be put back. Returns whether that is news.
    bool cancelIfOut(Handle handle) noexcept {
        Index const index = find(handle, [](Place place) { return place == Place::out; });
        if (index != noSlot) slots_[index].place = Place::cancelled;
        return index != noSlot;
    }

    [[nodiscard]] bool isCancelled(Index i) const noexcept {
        return slots_[i].place == Place::cancelled;
    }

    void discard(Index index, Discards<E>& discards) noexcept {
        slots_[index].place = Place::discarded;
        slots_[index].ownIndex = index;
        slots_[index].nextDiscarded = std::exchange(discards.first, &slots_[index]);
    }

    // Once the element, or each of them, has been destroyed.
    BOOST_FORCEINLINE void release(Index index) noexcept { slots_.release(index); }

    void release(Discards<E> discards) noexcept {
        for (Slot<E>* slot = discards.first; slot != nullptr;)
            slots_.release(std::exchange(slot, slot->nextDiscarded)->ownIndex);
    }

    void reserve(std::size_t count) {
        if (count > room_) makeRoom(count);
        slots_.reserve(static_cast<Index>(count));
    }

    void shrinkToFit() {
        room_ = slots_.used() > 0 ? std::bit_ceil(slots_.used()) : 0;
        order_.setRoom(room_);
        slots_.shrinkToFit();
    }

    // Checks every invariant, given a `<` that is a strict weak order. For the tests.
    [[nodiscard]] bool verify() const {
        Index queued = 0;
        forEach([&](Index /*index*/, E const& /*element*/) { ++queued; });
        return slots_.verify() && slots_.used() <= room_ && queued == size() && order_.verify();
    }

private:
    static std::uint64_t timeAsSerial() noexcept {
        auto const ticks = std::chrono::steady_clock::now().time_since_epoch().count();
        return static_cast<std::uint64_t>(ticks) % (std::uint64_t{1} << 62U);
    }

    template <class Wanted>
    [[nodiscard]] Index find(Handle handle, Wanted wanted) const noexcept {
        Index const i = handle.slot_;
        bool const isOurs = handle.store_ == id_ && slots_.exists(i) && wanted(slots_[i].place);
        return isOurs && slots_[i].serial == handle.serial_ ? i : noSlot;
    }

    void markOut(Index index) noexcept { slots_[index].place = Place::out; }

    BOOST_NOINLINE void makeRoom(std::size_t count) {
        if (count > maxElements)
            boost::throw_exception(std::length_error("delay_queue: more than 2^30 elements"));
        Index const room = std::bit_ceil(static_cast<Index>(count));
        order_.setRoom(room);
        room_ = room;
    }

    std::uint64_t lastSerial_;
    Index room_ = 0; // for how many elements the order has room
    Slots<E, Allocator> slots_;
    Order<E, Allocator> order_;
    std::uint32_t id_ = StoreCount::value++;
};

} // namespace boost::delay_queue::detail

#endif
