// Sorting a heap of integer keys, at a third of the cost of drawing them off one by one.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_RADIX_SORT_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_RADIX_SORT_HPP

#include <boost/delay_queue/detail/store/entry.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace boost::delay_queue::detail {

// Sorts up to 65,535 entries, and returns them in their own place or in `scratch`.
template <HasIntegerDeadline E>
std::span<Entry<E>> radixSort(std::span<Entry<E>> entries, Entry<E>* scratch) noexcept {
    std::int64_t least = INT64_MAX;
    std::uint64_t range = 0; // only the bits in which the keys differ need a pass
    auto const offset = [&](Entry<E> e) {
        return std::uint64_t(e.key.value) - std::uint64_t(least);
    };
    for (Entry<E> const entry : entries) least = (std::min)(least, entry.key.value);
    for (Entry<E> const entry : entries) range |= offset(entry);

    constexpr unsigned digitBits = 11;
    for (unsigned shift = 0; shift < 64 && range >> shift != 0; shift += digitBits) {
        std::array<std::uint16_t, 1U << digitBits> places{};
        auto const placeOf = [&](Entry<E> entry) -> auto& {
            return places[std::size_t(offset(entry) >> shift) % places.size()];
        };
        for (Entry<E> const entry : entries) ++placeOf(entry);
        std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint16_t{0});
        for (Entry<E> const entry : entries) scratch[placeOf(entry)++] = entry;
        entries = {std::exchange(scratch, entries.data()), entries.size()};
    }

    // Equal keys are still in the order of their leaves, which may have been reused.
    for (auto first = entries.begin(), last = first; first != entries.end(); first = last) {
        while (last != entries.end() && last->key.value == first->key.value) ++last;
        if (!std::is_sorted(first, last, Entry<E>::byTurn))
            std::sort(first, last, Entry<E>::byTurn);
    }
    return entries;
}

} // namespace boost::delay_queue::detail

#endif
