// What a heap holds for an element, and which of two comes first.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_ENTRY_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_ENTRY_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/detail/store/processor.hpp>
#include <boost/delay_queue/detail/store/slots.hpp>
#include <boost/delay_queue/timed.hpp>

#include <array>
#include <compare>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

namespace boost::delay_queue::detail {

// What stands for an element when it is compared. In general it is the element's address.
template <class E>
struct Key {
    static Key of(E const& element) noexcept { return {std::addressof(detail::subject(element))}; }
    bool operator<(Key other) const noexcept { return *value < *other.value; }
    Subject<E> const* value = nullptr;
};

// In a large queue, following that address is a cache miss. For Timed, the deadline is enough.
template <class E>
concept HasIntegerDeadline =
    TimedElement<E> && std::signed_integral<typename E::clock::duration::rep>;

template <HasIntegerDeadline E>
struct Key<E> {
    static Key of(E const& timed) noexcept { return {timed.deadline.time_since_epoch().count()}; }
    bool operator<(Key other) const noexcept { return value < other.value; }
    std::int64_t value = INT64_MAX;
};

// An element that fits in registers can be compared as a copy.
template <class E>
concept FitsRegisters = !HasIntegerDeadline<E> && !Pointer<E> && std::is_trivially_copyable_v<E> &&
                        (sizeof(E) == 8 || sizeof(E) == 16);

template <FitsRegisters E>
struct Key<E> {
    static Key of(E const& element) noexcept {
        Key key;
        std::memcpy(&key.value, std::addressof(element), sizeof(E)); // bit_cast objects to padding
        return key;
    }
    bool operator<(Key other) const noexcept { return Copy(*this).get() < Copy(other).get(); }
    std::array<std::uint64_t, sizeof(E) / 8> value{};

private:
    // Word by word: if `<` is not inlined, bit_cast stalls on loading two fresh words as one.
    union Copy {
        explicit Copy(Key key) noexcept {
            auto* const bytes = reinterpret_cast<char*>(std::addressof(element));
            std::memcpy(bytes, &key.value.front(), 8);
            std::memcpy(bytes + sizeof(E) - 8, &key.value.back(), 8);
        }
        [[nodiscard]] E const& get() const noexcept { return element; }
        E element;
    };
};

enum class Turn : std::uint32_t {}; // rises with each arrival, so that equals keep their order

// A slot, with a turn in the high bits, so that tags compare by turn. A *blank* fills a vacant
// leaf. Its turn is later than any real one, and also links it to the next vacant leaf.
struct Tag {
    static constexpr Turn firstBlankTurn{~Index{0} << Place::leafBits};

    static Tag of(Turn turn, Index slot) noexcept { return {std::uint64_t(turn) << 32U | slot}; }
    static Tag blank(Leaf nextVacant) noexcept { return of(Turn{~Index(nextVacant)}, noSlot); }

    [[nodiscard]] Turn turn() const noexcept { return Turn(bits >> 32U); }
    [[nodiscard]] Index slot() const noexcept { return Index(bits); }
    [[nodiscard]] bool isBlank() const noexcept { return slot() == noSlot; }
    [[nodiscard]] Leaf nextVacant() const noexcept { return Leaf{~Index(turn())}; }
    auto operator<=>(Tag const&) const = default;

    std::uint64_t bits = blank(Leaf{0}).bits;
};

template <class E>
struct Entry {
    static constexpr auto byTurn = [](auto const& a, auto const& b) { return a.tag < b.tag; };

    // Becomes whichever of itself and `other` is delivered first.
    BOOST_FORCEINLINE void keepFirst(Entry const& other) noexcept {
        if constexpr (HasIntegerDeadline<E>) {
            detail::keepLesser(key.value, tag.bits, other.key.value, other.tag.bits);
        } else if (tag.isBlank()) {
            *this = other;
        } else if (!other.tag.isBlank()) { // it becomes the older, unless the newer beats that
            if constexpr (!FitsRegisters<E>) detail::prefetch(other.key.value);
            Entry newer = other;
            newer.assignIfLess(other.tag.bits, tag.bits, *this);
            assignIfLess(other.tag.bits, tag.bits, other);
            assignIf(newer.key < key, newer);
        }
    }

    BOOST_FORCEINLINE void assignIf(bool holds, Entry other) noexcept {
        assignIfLess(0, std::uint64_t{holds}, other);
    }

    BOOST_FORCEINLINE void assignIfLess(std::uint64_t a, std::uint64_t b, Entry other) noexcept {
        detail::assignIfLess(a, b, key.value, other.key.value);
        detail::assignIfLess(a, b, tag.bits, other.tag.bits);
    }

    Key<E> key{};
    Tag tag{};
};

} // namespace boost::delay_queue::detail

#endif
