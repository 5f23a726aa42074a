// What C++ cannot tell the processor: to fetch ahead, and to choose without a branch.
//
// Which of two heap entries comes first is a coin toss, and a branch on it doubles the cost of the
// queue. On x86-64, g++ and clang make such branches whatever hints they are given, so the
// conditional moves are spelled out.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_PROCESSOR_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_PROCESSOR_HPP

#include <boost/config.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace boost::delay_queue::detail {

BOOST_FORCEINLINE void prefetch([[maybe_unused]] void const* address) noexcept {
#ifdef __GNUC__
    __builtin_prefetch(address);
    __asm__ __volatile__(""); // or else g++ drops any call that does nothing but prefetch
#endif
}

// `if (a < b) word = other`, for a pointer or a 64-bit integer.
template <class Word>
BOOST_FORCEINLINE void assignIfLess(std::uint64_t a, std::uint64_t b, Word& word,
                                    Word other) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
    __asm__("cmp {%2, %1|%1, %2}; cmovb {%3, %0|%0, %3}"
            : "+r"(word)
            : "r"(a), "r"(b), "r"(other)
            : "cc");
#else
    if (a < b) word = other;
#endif
}

template <class Word, std::size_t Size>
BOOST_FORCEINLINE void assignIfLess(std::uint64_t a, std::uint64_t b, std::array<Word, Size>& words,
                                    std::array<Word, Size> other) noexcept {
    detail::assignIfLess(a, b, words.front(), other.front());
    if constexpr (Size == 2) detail::assignIfLess(a, b, words.back(), other.back());
}

// Of two numbers in two parts, leaves the lesser in the first.
BOOST_FORCEINLINE void keepLesser(std::int64_t& high, std::uint64_t& low,
                                  std::int64_t const& otherHigh,
                                  std::uint64_t const& otherLow) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
    std::int64_t scratch = otherHigh;
    __asm__("cmp {%1, %4|%4, %1}; sbb {%0, %2|%2, %0}; cmovl {%3, %0|%0, %3}; cmovl {%4, %1|%1, %4}"
            : "+&r"(high), "+&r"(low), "+&r"(scratch)
            : "r"(otherHigh), "r"(otherLow)
            : "cc");
#else
    bool const other = otherHigh != high ? otherHigh < high : otherLow < low;
    high = other ? otherHigh : high;
    low = other ? otherLow : low;
#endif
}

} // namespace boost::delay_queue::detail

#endif
