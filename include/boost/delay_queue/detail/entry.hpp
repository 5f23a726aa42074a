// What a heap holds for an element, and which of two comes first.
//
// An entry names a slot and carries a ticket. Of two equal elements the lower ticket wins, and a
// default-constructed entry is a blank that loses to everything.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ENTRY_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ENTRY_HPP

#include <boost/delay_queue/delayed.hpp>
#include <boost/delay_queue/detail/slots.hpp>
#include <boost/delay_queue/detail/wide.hpp>
#include <boost/delay_queue/timed.hpp>

#include <concepts>
#include <cstdint>
#include <memory>

namespace boost::delay_queue::detail {

// For any element: asks its `<`.
template <class E>
class Entry {
public:
    Entry() = default;
    Entry(E const& element, Index ticket, Index slot) noexcept
        : subject_(std::addressof(detail::subject(element))),
          label_(std::uint64_t{ticket} << 32U | slot) {}

    [[nodiscard]] Index ticket() const noexcept { return static_cast<Index>(label_ >> 32U); }
    [[nodiscard]] Index slot() const noexcept { return static_cast<Index>(label_); }

    friend Entry winner(Entry a, Entry b) noexcept {
        if (!a.subject_) return b;
        if (!b.subject_) return a;
        bool const aIsOlder = a.label_ < b.label_;
        auto const* older = aIsOlder ? a.subject_ : b.subject_;
        auto const* newer = aIsOlder ? b.subject_ : a.subject_;
        bool const aWins = static_cast<bool>(*newer < *older) != aIsOlder;
        a.subject_ = aWins ? a.subject_ : b.subject_;
        a.label_ = aWins ? a.label_ : b.label_;
        return a;
    }

private:
    Subject<E> const* subject_ = nullptr;
    std::uint64_t label_ = ~std::uint64_t{0};
};

// For Timed: deadline, ticket and slot packed into one number, so that a match touches no
// element and takes no branch.
template <TimedElement E>
    requires std::signed_integral<typename E::clock::duration::rep>
class Entry<E> {
public:
    Entry() = default;
    Entry(E const& element, Index ticket, Index slot) noexcept
        : bits_(UnsignedWide(key(element)) << 64U | (std::uint64_t{ticket} << 32U | slot)) {}

    [[nodiscard]] Index ticket() const noexcept {
        return static_cast<Index>(bits_ >> 32U & noSlot);
    }
    [[nodiscard]] Index slot() const noexcept { return static_cast<Index>(bits_ & noSlot); }

    friend Entry winner(Entry a, Entry b) noexcept {
        a.bits_ = b.bits_ < a.bits_ ? b.bits_ : a.bits_;
        return a;
    }

private:
    // Flipping the sign bit makes unsigned order agree with signed order.
    static std::uint64_t key(E const& element) noexcept {
        return static_cast<std::uint64_t>(element.deadline.time_since_epoch().count()) ^
               (std::uint64_t{1} << 63U);
    }

    UnsignedWide bits_ = ~UnsignedWide(0);
};

} // namespace boost::delay_queue::detail

#endif
