// Sorting a full heap of integer keys, at a third of the cost of drawing them off one by one.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_RADIX_SORT_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_RADIX_SORT_HPP

#include <boost/delay_queue/detail/store/entry.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace boost::delay_queue::detail {

// The entries are in the upper halves of `keys` and `tags`, and the lower halves are scratch.
// Returns their tags in order. `counts` is scratch too, and its size, a power of two, is the radix.
inline std::span<Tag> radixSort(std::span<std::int64_t> keys, std::span<Tag> tags,
                                std::span<Index> counts) noexcept {
    std::size_t const size = keys.size() / 2;
    std::size_t from = size;
    std::size_t to = 0;

    // Only the bits in which the keys differ need a pass.
    auto const [least, greatest] = std::ranges::minmax(keys.last(size));
    auto const offset = [base = least](std::int64_t key) { return Tag(key) - Tag(base); };
    for (int shift = 0; shift < 64 && offset(greatest) >> shift != 0;
         shift += std::countr_zero(counts.size())) {
        auto const count = [&](std::int64_t key) -> Index& {
            return counts[offset(key) >> shift & (counts.size() - 1)];
        };
        std::ranges::fill(counts, 0);
        for (std::int64_t const key : keys.subspan(from, size)) ++count(key);
        std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), static_cast<Index>(to));
        for (std::size_t i = from; i < from + size; ++i) {
            Index const place = count(keys[i])++;
            keys[place] = keys[i];
            tags[place] = tags[i];
        }
        std::swap(from, to);
    }

    // Equal keys are still in the order of their leaves, which may have been reused.
    for (std::size_t first = from, last = from + 1; first < from + size; first = last++) {
        while (last < from + size && keys[last] == keys[first]) ++last;
        auto const equals = tags.subspan(first, last - first);
        if (!std::ranges::is_sorted(equals)) std::ranges::sort(equals);
    }
    return tags.subspan(from, size);
}

} // namespace boost::delay_queue::detail

#endif
