// What a heap holds for an element, and which of two comes first.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ENTRY_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ENTRY_HPP

#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/detail/choose.hpp>
#include <boost/delay_queue/detail/slots.hpp>
#include <boost/delay_queue/timed.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>

namespace boost::delay_queue::detail {

// What stands for an element in a match. In general it is the element's address.
template <class E>
struct KeyOf {
    using Key = Subject<E> const*;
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
    static Key make(E const& element) noexcept {
        return element.deadline.time_since_epoch().count();
    }
    static bool less(Key a, Key b) noexcept { return a < b; }
};

// An entry names a slot and carries a ticket. Of two equal elements the older, which has the lower
// ticket, wins. A default-constructed entry is a blank, which loses to everything.
template <class E>
class Entry {
public:
    Entry() noexcept {
        if constexpr (HasIntegerDeadline<E>) parts_.high = (std::numeric_limits<Key>::max)();
    }

    Entry(E const& element, Index ticket, Index slot) noexcept
        : parts_{KeyOf<E>::make(element), std::uint64_t{ticket} << 32U | slot} {}

    [[nodiscard]] Index ticket() const noexcept { return static_cast<Index>(parts_.low >> 32U); }
    [[nodiscard]] Index slot() const noexcept { return static_cast<Index>(parts_.low); }
    [[nodiscard]] bool isBlank() const noexcept { return slot() == noSlot; }

    // Whether it comes before `older`, having just come before `beaten`. A user's `<` is not asked
    // about one pair twice, since a different answer would break the heap.
    [[nodiscard]] bool overtakes(Entry older, Entry beaten) const noexcept {
        bool const known = HasIntegerDeadline<E> ? older.isBlank() : older.slot() == beaten.slot();
        return known || KeyOf<E>::less(parts_.high, older.parts_.high);
    }

    BOOST_FORCEINLINE friend Entry winner(Entry a, Entry b, bool bIsOlder = false) noexcept {
        if constexpr (HasIntegerDeadline<E>) {
            a.parts_ = lesser(a.parts_, b.parts_);
        } else {
            if (a.isBlank()) return b;
            // Against a blank, `a` plays itself, which saves a branch.
            auto const older = detail::choose(!b.isBlank() & bIsOlder, b.parts_, a.parts_);
            auto const newer = detail::choose(!b.isBlank() & !bIsOlder, b.parts_, a.parts_);
            a.parts_ = detail::choose(KeyOf<E>::less(newer.high, older.high), newer, older);
        }
        return a;
    }

private:
    using Key = typename KeyOf<E>::Key;
    Pair<Key> parts_{Key(), ~std::uint64_t{0}};
};

} // namespace boost::delay_queue::detail

#endif
