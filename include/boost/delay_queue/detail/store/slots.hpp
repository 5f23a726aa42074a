// Numbered slots in which elements stay put from arrival to destruction. Growth adds a chunk and
// moves nothing, so it cannot stall the queue or lose an element.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_SLOTS_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_SLOTS_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/rebound.hpp>
#include <boost/delay_queue/detail/store/processor.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace boost::delay_queue::detail {

using Index = std::uint32_t; // the number of a slot
inline constexpr Index noSlot = INT32_MAX;
inline constexpr Index maxElements = Index{1} << 30U;
enum class Leaf : std::uint32_t {}; // where an entry stands in its heap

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

    BOOST_FORCEINLINE void prefetch() const noexcept { // it may straddle two cache lines
        detail::prefetch(this), detail::prefetch(reinterpret_cast<char const*>(this + 1) - 1);
    }

    union {
        std::uint64_t serial = 0; // of the element's handle
        Slot* nextDiscarded;
        Slot* nextVacant;
    };
    union {
        Index nextInRun = noSlot;
        Index ownIndex; // once discarded
        Index nextVacantIndex;
    };
    Place place = Place::vacant;
    union {
        E element;
    };
};

template <class E, class Allocator>
class Slots {
public:
    explicit Slots(Allocator const& allocator)
        : chunks_(Rebound<Allocator, Chunk>(allocator)),
          usedIn_(Rebound<Allocator, Index>(allocator)) {}
    Slots(Slots const&) = delete;
    Slots& operator=(Slots const&) = delete;

    ~Slots() {
        for (Index number = 0; number < chunks_.size(); ++number) deallocate(number);
    }

    [[nodiscard]] auto allocator() const noexcept { return chunks_.get_allocator(); }
    [[nodiscard]] Index used() const noexcept { return used_; }

    Slot<E>& operator[](Index index) const noexcept {
        return std::to_address(chunks_[index / stride])[index % stride];
    }

    [[nodiscard]] bool exists(Index index) const noexcept {
        Index const number = index / stride;
        return number < chunks_.size() && chunks_[number] && index % stride < lengthOf(number);
    }

    // Builds an element in a vacant slot. The caller gives it a place.
    template <class Source>
    BOOST_FORCEINLINE std::pair<Index, Slot<E>&> emplace(Source&& source) {
        if (firstVacant_ == nullptr) [[unlikely]]
            listVacancies();
        Slot<E>& slot = *firstVacant_;
        std::construct_at(std::addressof(slot.element), std::forward<Source>(source));
        firstVacant_ = slot.nextVacant;
        if (firstVacant_ != nullptr) firstVacant_->prefetch(); // a consumer's core may have it
        Index const index = std::exchange(firstVacantIndex_, slot.nextVacantIndex);
        ++usedIn_[index / stride], ++used_;
        return {index, slot};
    }

    BOOST_FORCEINLINE void prefetch(Index index) const noexcept {
        if (index != noSlot) (*this)[index].prefetch();
    }

    // Frees a slot whose element has been destroyed.
    BOOST_FORCEINLINE void release(Index index) noexcept {
        (*this)[index].place = Place::vacant;
        if (index < listed_) list(index);
        --usedIn_[index / stride];
        // A drained burst leaves the list shuffled. Starting over refills in address order, and
        // pays for its scan with the seven vacancies in eight that it finds.
        if (--used_ < listed_ / 8 && listed_ > 32 * stride) forgetVacancies();
    }

    // The first slot with a queued element for which `wanted(index, element)` holds, or noSlot.
    template <class Predicate>
    Index findIf(Predicate wanted) const {
        for (Index number = 0; number < chunks_.size(); ++number) {
            for (Index index = number * stride, left = usedIn_[number]; left > 0; ++index) {
                Slot<E> const& slot = (*this)[index];
                left -= slot.place == Place::vacant ? 0U : 1U;
                if (slot.place.isQueued() && wanted(index, slot.element)) return index;
            }
        }
        return noSlot;
    }

    void reserve(Index count) {
        for (Index number = 0, total = 0; total < count; total += lengthOf(number++))
            allocate(number);
    }

    void shrinkToFit() {
        forgetVacancies();
        for (Index number = 0; number < chunks_.size(); ++number) {
            if (usedIn_[number] == 0) deallocate(number);
        }
        while (!chunks_.empty() && !chunks_.back()) chunks_.pop_back();
        usedIn_.resize(chunks_.size());
        // shrink_to_fit() may swallow the allocator's exception.
        decltype(chunks_)(chunks_, chunks_.get_allocator()).swap(chunks_);
        decltype(usedIn_)(usedIn_, usedIn_.get_allocator()).swap(usedIn_);
    }

    // Whether the counts are right, and the list holds just the vacant slots below listed_.
    [[nodiscard]] bool verify() const noexcept {
        Index total = 0;
        Index vacancies = 0;
        for (Index number = 0; number < chunks_.size(); total += usedIn_[number++]) {
            Index taken = 0;
            for (Index i = number * stride; i / stride == number && exists(i); ++i)
                taken += (*this)[i].place != Place::vacant;
            if (taken != usedIn_[number]) return false;
            if (number * stride < listed_) vacancies += lengthOf(number) - taken;
        }
        Index i = firstVacantIndex_;
        for (Slot<E> const* slot = firstVacant_; slot != nullptr; slot = slot->nextVacant) {
            if (vacancies-- == 0 || slot->place != Place::vacant || slot != &(*this)[i])
                return false;
            i = slot->nextVacantIndex;
        }
        return total == used_ && vacancies == 0;
    }

private:
    using SlotAllocator = Rebound<Allocator, Slot<E>>;
    using Traits = std::allocator_traits<SlotAllocator>;
    using Chunk = Traits::pointer;

    // Chunk n has the numbers from n * stride. The first are shorter than that: 2, 2, 4, 8...
    static constexpr Index stride = std::bit_floor(Index{1} | Index(16384 / sizeof(Slot<E>)));
    static Index lengthOf(Index number) noexcept {
        return (std::min)(stride, Index{1} << std::clamp<Index>(number, 1, 16));
    }

    void forgetVacancies() noexcept { firstVacant_ = nullptr, listed_ = 0; }

    BOOST_FORCEINLINE void list(Index index) noexcept {
        Slot<E>& slot = (*this)[index];
        slot.nextVacant = std::exchange(firstVacant_, &slot);
        slot.nextVacantIndex = std::exchange(firstVacantIndex_, index);
    }

    BOOST_NOINLINE void listVacancies() {
        for (; firstVacant_ == nullptr; listed_ += stride) {
            Index const number = listed_ / stride;
            allocate(number);
            if (usedIn_[number] == lengthOf(number)) continue;
            for (Index i = listed_ + lengthOf(number); i-- > listed_;) {
                if ((*this)[i].place == Place::vacant) list(i);
            }
        }
    }

    void allocate(Index number) {
        if (number == usedIn_.size()) usedIn_.emplace_back();
        if (number == chunks_.size()) chunks_.emplace_back();
        if (chunks_[number]) return;
        SlotAllocator allocator(chunks_.get_allocator());
        chunks_[number] = Traits::allocate(allocator, lengthOf(number));
        std::uninitialized_default_construct_n(std::to_address(chunks_[number]), lengthOf(number));
    }

    void deallocate(Index number) noexcept {
        SlotAllocator allocator(chunks_.get_allocator());
        if (auto const chunk = std::exchange(chunks_[number], nullptr))
            Traits::deallocate(allocator, chunk, lengthOf(number));
    }

    // A link is an address and a number, so that a slot and its count can be fetched side by side.
    Slot<E>* firstVacant_ = nullptr;
    Index firstVacantIndex_ = noSlot;
    Index listed_ = 0; // the list has the vacancies below this number, and grows a chunk at a time
    Index used_ = 0;
    Vector<Chunk, Allocator> chunks_;
    Vector<Index, Allocator> usedIn_; // apart, so that all cores can keep chunks_ in their caches
};

} // namespace boost::delay_queue::detail

#endif
