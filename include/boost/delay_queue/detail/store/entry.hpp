// What a heap holds for an element, and which of two comes first.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_ENTRY_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_ENTRY_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/detail/store/choose.hpp>
#include <boost/delay_queue/detail/store/prefetch.hpp>
#include <boost/delay_queue/detail/store/slots.hpp>
#include <boost/delay_queue/timed.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <type_traits>

namespace boost::delay_queue::detail {

// What stands for an element in a match. In general it is the element's address.
template <class E>
struct KeyOf {
    using Key = Subject<E> const*;
    static constexpr Key blank = nullptr;
    static Key make(E const& element) noexcept { return std::addressof(detail::subject(element)); }
    static bool less(Key a, Key b) noexcept { return *a < *b; }
};

// In a large queue, following that address is a cache miss. For Timed, the deadline is enough.
template <class E>
concept HasIntegerDeadline =
    TimedElement<E> && std::signed_integral<typename E::clock::duration::rep>;

template <HasIntegerDeadline E>
struct KeyOf<E> {
    using Key = std::int64_t;
    static constexpr Key blank = (std::numeric_limits<Key>::max)();
    static Key make(E const& element) noexcept {
        return element.deadline.time_since_epoch().count();
    }
};

// An element that fits in registers can play as a copy.
template <class E>
concept FitsRegisters = !HasIntegerDeadline<E> && !Pointer<E> && std::is_trivially_copyable_v<E> &&
                        (sizeof(E) == 8 || sizeof(E) == 16);

template <FitsRegisters E>
struct KeyOf<E> {
    using Key = std::array<std::uint64_t, sizeof(E) / 8>;
    static constexpr Key blank{};
    static Key make(E const& element) noexcept {
        Key key;
        std::memcpy(&key, std::addressof(element), sizeof key); // bit_cast would object to padding
        return key;
    }
    static bool less(Key a, Key b) noexcept {
        E const& left = std::bit_cast<E>(a);
        E const& right = std::bit_cast<E>(b);
        return left < right;
    }
};

// A slot, below a ticket. Of two equal elements the older, which has the lower ticket, wins.
using Tag = std::uint64_t;
constexpr Tag tagOf(Index ticket, Index slot) noexcept { return Tag{ticket} << 32U | slot; }
constexpr Index ticketOf(Tag tag) noexcept { return static_cast<Index>(tag >> 32U); }
constexpr Index slotOf(Tag tag) noexcept { return static_cast<Index>(tag); }

// An entry with no slot is a blank, which loses to everything.
template <class E>
struct Entry {
    using Key = typename KeyOf<E>::Key;

    // Becomes the winner of itself and a rival.
    BOOST_FORCEINLINE void play(Key const& rivalKey, Tag const& rivalTag) noexcept {
        if constexpr (HasIntegerDeadline<E>) {
            keepLesser(key, tag, rivalKey, rivalTag);
        } else if (slotOf(tag) == noSlot) {
            *this = {rivalKey, rivalTag};
        } else {
            if constexpr (!FitsRegisters<E>) detail::prefetch(rivalKey);
            // `<` is asked once, whether the newer beats the older. A blank rival is neither, so
            // the entry then plays itself and stays, which saves a branch.
            Tag const rivalIsReal = slotOf(rivalTag) != noSlot ? 1 : 0;
            Key const older = detail::ifLess(rivalTag, tag, rivalKey, key);
            Key const newer = detail::ifLess(tag, rivalTag * rivalIsReal, rivalKey, key);
            Tag const holdsOut = KeyOf<E>::less(newer, older) != (tag < rivalTag) ? 1 : 0;
            key = detail::ifLess(holdsOut, rivalIsReal, rivalKey, key); // only if 0 < 1
            tag = detail::ifLess(holdsOut, rivalIsReal, rivalTag, tag);
        }
    }

    Key key = KeyOf<E>::blank;
    Tag tag = tagOf(noSlot, noSlot);
};

} // namespace boost::delay_queue::detail

#endif
