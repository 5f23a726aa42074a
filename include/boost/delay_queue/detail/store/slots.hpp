// Numbered slots in which elements stay put from arrival to destruction. Growth adds a chunk and
// moves nothing, so it cannot stall the queue or lose an element.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_SLOTS_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_SLOTS_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/prefetch.hpp>
#include <boost/throw_exception.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace boost::delay_queue::detail {

using Index = std::uint32_t;
inline constexpr Index noSlot = ~Index{0};
inline constexpr Index maxSlots = Index{1} << 30U; // the store keeps flags in the bits above

template <class Allocator, class T>
using Rebound = typename std::allocator_traits<Allocator>::template rebind_alloc<T>;

// shrink_to_fit() may swallow the allocator's exception.
template <class Vector>
void shrink(Vector& vector) {
    Vector(vector, vector.get_allocator()).swap(vector);
}

template <class E>
struct Slot {
    static constexpr std::uint64_t vacant = 0;
    static constexpr std::uint64_t held = 1; // has an element that is not queued

    Slot() noexcept {} // NOLINT(modernize-use-equals-default): the union would delete it
    ~Slot() {}         // NOLINT(modernize-use-equals-default)
    Slot(Slot const&) = delete;
    Slot& operator=(Slot const&) = delete;

    static constexpr Index out = noSlot - 1; // in `previous`
    static constexpr Index cancelled = noSlot - 2;

    [[nodiscard]] bool isQueued() const noexcept { return serial > held && previous < cancelled; }

    std::uint64_t serial = vacant; // or held, or the serial number in the element's handle
    Slot* nextDiscard = nullptr;
    Index next = noSlot;
    Index previous = noSlot;
    union {
        E element;
    };
};

// Elements that have left the queue, and are yet to be destroyed.
template <class E>
struct Discards {
    [[nodiscard]] bool empty() const noexcept { return first == nullptr; }

    void destroyElements() const noexcept {
        for (Slot<E>* slot = first; slot != nullptr; slot = slot->nextDiscard)
            std::destroy_at(std::addressof(slot->element));
    }

    Slot<E>* first = nullptr;
};

template <class E, class Allocator>
class Slots {
public:
    explicit Slots(Allocator const& allocator)
        : allocator_(allocator), chunks_(Rebound<Allocator, Chunk>(allocator)) {}
    Slots(Slots const&) = delete;
    Slots& operator=(Slots const&) = delete;

    ~Slots() {
        for (Chunk& chunk : chunks_) deallocate(chunk);
    }

    Slot<E>& operator[](Index index) const noexcept {
        return std::to_address(chunks_[index / chunkSize].storage)[index % chunkSize];
    }

    [[nodiscard]] bool exists(Index index) const noexcept {
        return index / chunkSize < chunks_.size() && chunks_[index / chunkSize].storage;
    }

    // Any index will do.
    BOOST_FORCEINLINE void prefetch(Index index) const noexcept {
        if (!exists(index)) return;
        detail::prefetch(&(*this)[index]); // it may straddle two cache lines
        detail::prefetch(reinterpret_cast<char const*>(&(*this)[index] + 1) - 1);
    }

    // Builds an element in a vacant slot, which becomes held.
    template <class Source>
    Index emplace(Source&& source) {
        if (free_ == noSlot) findVacancy();
        Index const index = free_;
        Slot<E>& slot = (*this)[index];
        std::construct_at(std::addressof(slot.element), std::forward<Source>(source));
        slot.serial = Slot<E>::held;
        free_ = slot.next;
        prefetch(free_); // in a pipeline, the consumer's core has it
        ++chunks_[index / chunkSize].used;
        ++used_;
        return index;
    }

    // Frees a slot whose element has been destroyed.
    void release(Index index) noexcept {
        Slot<E>& slot = (*this)[index];
        slot.serial = Slot<E>::vacant;
        if (index < cursor_) slot.next = std::exchange(free_, index);
        --chunks_[index / chunkSize].used;
        // A drained burst leaves the free list shuffled. Starting over refills in address order,
        // and pays for its scan with the seven vacancies in eight that it finds.
        if (--used_ < cursor_ / 8 && cursor_ > chunkSize) restart();
    }

    // The first slot with a queued element for which `wanted(index, element)` holds, or noSlot.
    template <class Predicate>
    Index findQueued(Predicate wanted) const {
        for (Index first = 0; first < chunks_.size() * chunkSize; first += chunkSize) {
            Index left = chunks_[first / chunkSize].used;
            for (Index index = first; left > 0; ++index) {
                Slot<E> const& slot = (*this)[index];
                left -= slot.serial != Slot<E>::vacant ? 1 : 0;
                if (slot.isQueued() && wanted(index, slot.element)) return index;
            }
        }
        return noSlot;
    }

    void reserve(std::size_t count) {
        requireAtMostMaxSlots(count);
        for (std::size_t chunk = 0; chunk * chunkSize < count; ++chunk) allocate(chunk);
    }

    void shrinkToFit() {
        for (Chunk& chunk : chunks_) {
            if (chunk.used == 0) deallocate(chunk);
        }
        while (!chunks_.empty() && !chunks_.back().storage) chunks_.pop_back();
        restart();
        detail::shrink(chunks_);
    }

private:
    using SlotAllocator = Rebound<Allocator, Slot<E>>;
    using Traits = std::allocator_traits<SlotAllocator>;

    struct Chunk {
        typename Traits::pointer storage = nullptr;
        Index used = 0;
    };

    static constexpr Index chunkSize =
        std::bit_floor((std::max)(Index{1}, static_cast<Index>(16384 / sizeof(Slot<E>))));

    static void requireAtMostMaxSlots(std::size_t count) {
        if (count > maxSlots)
            boost::throw_exception(std::length_error("delay_queue: more than 2^30 elements"));
    }

    void restart() noexcept {
        free_ = noSlot;
        cursor_ = 0;
    }

    // Puts the vacant slots of the next chunk that has any on the free list.
    BOOST_NOINLINE void findVacancy() {
        for (; free_ == noSlot; cursor_ += chunkSize) {
            requireAtMostMaxSlots(std::size_t{cursor_} + chunkSize);
            if (allocate(cursor_ / chunkSize).used == chunkSize) continue;
            for (Index index = cursor_ + chunkSize; index-- > cursor_;) {
                Slot<E>& slot = (*this)[index];
                if (slot.serial == Slot<E>::vacant) slot.next = std::exchange(free_, index);
            }
        }
    }

    Chunk& allocate(std::size_t number) {
        if (number == chunks_.size()) chunks_.emplace_back();
        Chunk& chunk = chunks_[number];
        if (!chunk.storage) {
            chunk.storage = Traits::allocate(allocator_, chunkSize);
            std::uninitialized_default_construct_n(std::to_address(chunk.storage), chunkSize);
        }
        return chunk;
    }

    void deallocate(Chunk& chunk) noexcept {
        if (chunk.storage)
            Traits::deallocate(allocator_, std::exchange(chunk.storage, nullptr), chunkSize);
    }

    // Every vacant slot below cursor_ is on the free list, and no other slot is.
    Index free_ = noSlot;
    Index cursor_ = 0;
    Index used_ = 0;
    [[no_unique_address]] SlotAllocator allocator_;
    std::vector<Chunk, Rebound<Allocator, Chunk>> chunks_;
};

} // namespace boost::delay_queue::detail

#endif
