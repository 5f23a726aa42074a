// Numbered slots in which elements stay put from arrival to destruction. Growth adds a chunk and
// moves nothing, so it cannot stall the queue or lose an element.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_SLOTS_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_SLOTS_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/processor.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace boost::delay_queue::detail {

using Index = std::uint32_t; // the number of a slot
inline constexpr Index noSlot = ~Index{0};
inline constexpr Index maxElements = Index{1} << 30U;
enum class Leaf : std::uint32_t {}; // where an entry stands in its heap

template <class Allocator, class T>
using Rebound = std::allocator_traits<Allocator>::template rebind_alloc<T>;

// Where a slot's element is: a kind and a leaf or, within a run, the number of the previous slot.
// Those numbers are below 2^31, so they cannot be mistaken for the kinds from 8 on.
class Place {
public:
    static constexpr unsigned leafBits = 28;
    enum Kind : std::uint8_t { inRun, firstOfRun = 8, fresh, out, cancelled, discarded, vacant };
    static_assert(maxElements < (Index{firstOfRun} << leafBits) && vacant >> (32 - leafBits) == 0);

    Place(Kind kind, Leaf leaf = {}) noexcept : bits_(Index{kind} << leafBits | Index(leaf)) {}
    static Place behind(Index previous) noexcept { return {inRun, Leaf{previous}}; }
    bool operator==(Place const&) const = default;

    [[nodiscard]] bool is(Kind kind) const noexcept { return bits_ >> leafBits == kind; }
    [[nodiscard]] bool isBehind() const noexcept { return bits_ < Place(firstOfRun).bits_; }
    [[nodiscard]] bool isQueued() const noexcept { return bits_ < Place(out).bits_; }
    [[nodiscard]] Index previous() const noexcept { return bits_; }
    [[nodiscard]] Leaf leaf() const noexcept { return Leaf{bits_ % (Index{1} << leafBits)}; }

private:
    std::uint32_t bits_;
};

// `place` tells which member of each union is in use.
template <class E>
struct Slot {
    Slot() noexcept {} // NOLINT(modernize-use-equals-default): the unions would delete it
    ~Slot() {}         // NOLINT(modernize-use-equals-default)

    union {
        std::uint64_t serial = 0; // of the element's handle
        Slot* nextDiscarded;
    };
    union {
        Index nextInRun = noSlot;
        Index nextVacant;
        Index ownIndex; // once discarded
    };
    Place place = Place::vacant;
    union {
        E element;
    };
};

template <class E, class Allocator>
class Slots {
public:
    explicit Slots(Allocator const& allocator) : chunks_(Rebound<Allocator, Chunk>(allocator)) {}
    Slots(Slots const&) = delete;
    Slots& operator=(Slots const&) = delete;

    ~Slots() {
        for (Chunk& chunk : chunks_) deallocate(chunk);
    }

    [[nodiscard]] Index used() const noexcept { return used_; }

    Slot<E>& operator[](Index index) const noexcept {
        return std::to_address(chunks_[index / stride].first)[index % stride];
    }

    [[nodiscard]] bool exists(Index index) const noexcept {
        return index / stride < chunks_.size() && index % stride < chunks_[index / stride].length;
    }

    BOOST_FORCEINLINE void prefetch(Index any) const noexcept {
        if (!exists(any)) return;
        detail::prefetch(&(*this)[any]); // it may straddle two cache lines
        detail::prefetch(reinterpret_cast<char const*>(&(*this)[any] + 1) - 1);
    }

    // Builds an element in a vacant slot. The caller gives it a place.
    template <class Source>
    BOOST_FORCEINLINE Index emplace(Source&& source) {
        while (firstVacant_ == noSlot) listNextChunk();
        Index const index = firstVacant_;
        std::construct_at(std::addressof((*this)[index].element), std::forward<Source>(source));
        firstVacant_ = (*this)[index].nextVacant;
        prefetch(firstVacant_); // a consumer's core may have it
        ++chunks_[index / stride].used;
        ++used_;
        return index;
    }

    // Frees a slot whose element has been destroyed.
    BOOST_FORCEINLINE void release(Index index) noexcept {
        (*this)[index].place = Place::vacant;
        if (index < listed_) (*this)[index].nextVacant = std::exchange(firstVacant_, index);
        --chunks_[index / stride].used;
        // A drained burst leaves the list shuffled. Starting over refills in address order, and
        // pays for its scan with the seven vacancies in eight that it finds.
        if (--used_ < listed_ / 8 && listed_ > 32 * stride) forgetVacancies();
    }

    // The first slot with a queued element for which `wanted(index, element)` holds, or noSlot.
    template <class Predicate>
    Index findIf(Predicate wanted) const {
        for (Index first = 0; first / stride < chunks_.size(); first += stride) {
            for (Index index = first, left = chunks_[first / stride].used; left > 0; ++index) {
                Slot<E> const& slot = (*this)[index];
                left -= slot.place == Place::vacant ? 0U : 1U;
                if (slot.place.isQueued() && wanted(index, slot.element)) return index;
            }
        }
        return noSlot;
    }

    void reserve(Index count) {
        for (Index number = 0, total = 0; total < count; ++number) total += allocate(number).length;
    }

    void shrinkToFit() {
        for (Chunk& chunk : chunks_) {
            if (chunk.used == 0) deallocate(chunk);
        }
        while (!chunks_.empty() && chunks_.back().length == 0) chunks_.pop_back();
        forgetVacancies();
        // shrink_to_fit() may swallow the allocator's exception.
        decltype(chunks_)(chunks_, chunks_.get_allocator()).swap(chunks_);
    }

    // Whether the counts are right, and the list holds just the vacant slots below listed_.
    [[nodiscard]] bool verify() const noexcept {
        Index total = 0;
        Index vacancies = 0;
        for (Index first = 0; Chunk const& chunk : chunks_) {
            Index taken = 0;
            for (Index i = 0; i < chunk.length; ++i)
                taken += (*this)[first + i].place != Place::vacant;
            if (taken != chunk.used) return false;
            total += taken;
            if (std::exchange(first, first + stride) < listed_) vacancies += chunk.length - taken;
        }
        for (Index index = firstVacant_; index != noSlot; index = (*this)[index].nextVacant) {
            if (vacancies-- == 0 || (*this)[index].place != Place::vacant) return false;
        }
        return total == used_ && vacancies == 0;
    }

private:
    using SlotAllocator = Rebound<Allocator, Slot<E>>;
    using Traits = std::allocator_traits<SlotAllocator>;

    struct Chunk {
        Traits::pointer first = nullptr;
        Index length = 0;
        Index used = 0;
    };

    // Chunk n has the numbers from n * stride. The first are shorter than that: 2, 2, 4, 8...
    static constexpr Index stride = std::bit_floor(Index{1} | Index(16384 / sizeof(Slot<E>)));

    void forgetVacancies() noexcept { firstVacant_ = noSlot, listed_ = 0; }

    BOOST_NOINLINE void listNextChunk() {
        Chunk const& chunk = allocate(listed_ / stride);
        for (Index i = listed_ + chunk.length; chunk.used < chunk.length && i-- > listed_;) {
            if ((*this)[i].place == Place::vacant)
                (*this)[i].nextVacant = std::exchange(firstVacant_, i);
        }
        listed_ += stride;
    }

    Chunk& allocate(Index number) {
        if (number == chunks_.size()) chunks_.emplace_back();
        Chunk& chunk = chunks_[number];
        if (chunk.length == 0) {
            Index const length = (std::min)(stride, Index{1} << std::clamp<Index>(number, 1, 16));
            SlotAllocator allocator(chunks_.get_allocator());
            chunk = {Traits::allocate(allocator, length), length};
            std::uninitialized_default_construct_n(std::to_address(chunk.first), length);
        }
        return chunk;
    }

    void deallocate(Chunk& chunk) noexcept {
        SlotAllocator allocator(chunks_.get_allocator());
        if (chunk.length > 0) Traits::deallocate(allocator, chunk.first, chunk.length);
        chunk = {};
    }

    Index firstVacant_ = noSlot;
    Index listed_ = 0; // the list has the vacancies below this number, and grows a chunk at a time
    Index used_ = 0;
    std::vector<Chunk, Rebound<Allocator, Chunk>> chunks_;
};

} // namespace boost::delay_queue::detail

#endif
