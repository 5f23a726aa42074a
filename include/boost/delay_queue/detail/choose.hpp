// Choosing without a branch.
//
// The outcome of a match in a heap is a coin toss, and a branch on it doubles the cost of the
// queue. On x86-64, g++ and clang make such branches whatever hints they are given, so the
// conditional moves are spelled out.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_CHOOSE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_CHOOSE_HPP

#include <boost/config.hpp>

#include <cstdint>

namespace boost::delay_queue::detail {

// `first ? a : b`, for a pointer or a 64-bit integer.
template <class Word>
BOOST_FORCEINLINE Word choose(bool first, Word a, Word b) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
    __asm__("test %1, %1; cmovz {%2, %0|%0, %2}" : "+r"(a) : "r"(unsigned{first}), "r"(b) : "cc");
    return a;
#else
    return first ? a : b;
#endif
}

// Two parts, chosen together. Integers compare as one number.
template <class High>
struct Pair {
    High high;
    std::uint64_t low;
};

template <class High>
BOOST_FORCEINLINE Pair<High> choose(bool first, Pair<High> a, Pair<High> b) noexcept {
    return {detail::choose(first, a.high, b.high), detail::choose(first, a.low, b.low)};
}

BOOST_FORCEINLINE Pair<std::int64_t> lesser(Pair<std::int64_t> a, Pair<std::int64_t> b) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
    std::int64_t scratch = b.high;
    __asm__("cmp {%1, %4|%4, %1}; sbb {%0, %2|%2, %0}; cmovl {%3, %0|%0, %3}; cmovl {%4, %1|%1, %4}"
            : "+&r"(a.high), "+&r"(a.low), "+&r"(scratch)
            : "r"(b.high), "r"(b.low)
            : "cc");
    return a;
#else
    return choose(a.high != b.high ? a.high < b.high : a.low < b.low, a, b);
#endif
}

} // namespace boost::delay_queue::detail

#endif
