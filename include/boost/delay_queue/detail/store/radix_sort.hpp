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
#include <span>
#include <utility>

namespace boost::delay_queue::detail {

// Up to 65,535 entries start at `from`, and what lies before them is scratch. Returns their tags.
template <class IntegerKey>
std::span<Tag> radixSort(IntegerKey* keys, Tag* tags, std::size_t from, std::size_t size) noexcept {
    std::int64_t least = INT64_MAX;
    std::uint64_t range = 0; // only the bits in which the keys differ need a pass
    auto const offset = [&](std::size_t i) {
        return std::uint64_t(keys[i].value) - std::uint64_t(least);
    };
    for (std::size_t i = from; i < from + size; ++i) least = (std::min)(least, keys[i].value);
    for (std::size_t i = from; i < from + size; ++i) range |= offset(i);

    constexpr unsigned digitBits = 11;
    for (std::size_t to = 0, shift = 0; shift < 64 && range >> shift != 0; shift += digitBits) {
        std::array<std::uint16_t, 1U << digitBits> places{};
        auto const digit = [&](std::size_t i) {
            return std::size_t(offset(i) >> shift) % places.size();
        };
        for (std::size_t i = from; i < from + size; ++i) ++places[digit(i)];
        for (unsigned sum = 0; auto& place : places)
            sum += std::exchange(place, std::uint16_t(sum));
        for (std::size_t i = from; i < from + size; ++i) {
            std::size_t const place = to + places[digit(i)]++;
            keys[place] = keys[i];
            tags[place] = tags[i];
        }
        std::swap(from, to);
    }

    // Equal keys are still in the order of their leaves, which may have been reused.
    for (std::size_t first = from, last = from + 1; first < from + size; first = last++) {
        while (last < from + size && keys[last].value == keys[first].value) ++last;
        if (!std::is_sorted(tags + first, tags + last)) std::sort(tags + first, tags + last);
    }
    return {tags + from, size};
}

} // namespace boost::delay_queue::detail

#endif
