// Sorting a heap of integer keys, at a third of the cost of drawing them off one by one.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_RADIX_SORT_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_RADIX_SORT_HPP

#include <boost/config.hpp>
#include <boost/delay_queue/detail/store/entry.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

namespace boost::delay_queue::detail {

inline constexpr std::size_t radix = 1024;

// Sorts up to 65,535 entries by a `rank` of two digits, and keeps equals in order.
template <class E, class Rank>
BOOST_NOINLINE void sortByRank(std::span<Entry<E>> entries, Entry<E>* scratch, Rank rank) noexcept {
    std::array<std::uint16_t, radix> low{};
    std::array<std::uint16_t, radix> high{};
    for (Entry<E> const entry : entries) ++low[rank(entry) % radix], ++high[rank(entry) / radix];
    for (auto* const places : {&low, &high})
        std::exclusive_scan(places->begin(), places->end(), places->begin(), std::uint16_t{0});
    for (Entry<E> const entry : entries) scratch[low[rank(entry) % radix]++] = entry;
    for (Entry<E> const entry : std::span(scratch, entries.size()))
        entries[high[rank(entry) / radix]++] = entry;
}

// Ranks the keys by the highest bits in which they differ, and sorts any ties again. Only the tags
// are of use afterwards.
template <HasIntegerDeadline E>
void radixSort(std::span<Entry<E>> entries, Entry<E>* scratch) noexcept {
    auto const isBefore = [](Entry<E> a, Entry<E> b) {
        return a.key.value != b.key.value ? a.key < b.key : a.tag < b.tag;
    };
    if (std::is_sorted(entries.begin(), entries.end(), isBefore)) return;
    if (entries.size() <= 64) return std::sort(entries.begin(), entries.end(), isBefore);

    std::int64_t least = INT64_MAX;
    std::int64_t most = INT64_MIN;
    for (Entry<E> const entry : entries)
        least = (std::min)(least, entry.key.value), most = (std::max)(most, entry.key.value);
    if (least == most) { // reused leaves have put equals out of turn
        for (Entry<E>& entry : entries) entry.key.value = Index(entry.tag.turn());
        return detail::radixSort(entries, scratch);
    }

    auto const shift = std::bit_width((std::uint64_t(most) - std::uint64_t(least)) / radix / radix);
    auto const rank = [=](Entry<E> entry) {
        return std::size_t((std::uint64_t(entry.key.value) - std::uint64_t(least)) >> shift);
    };
    detail::sortByRank(entries, scratch, rank);
    for (auto first = entries.begin(), last = first; first != entries.end(); first = last) {
        while (last != entries.end() && rank(*last) == rank(*first)) ++last;
        if (last - first > 1) detail::radixSort<E>({first, last}, scratch);
    }
}

} // namespace boost::delay_queue::detail

#endif
