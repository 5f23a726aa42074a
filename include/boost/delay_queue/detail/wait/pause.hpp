// One turn of a busy wait.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_PAUSE_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_PAUSE_HPP

namespace boost::delay_queue::detail {

// Idles for some nanoseconds without touching memory, the clock or the scheduler.
inline void pauseBriefly() noexcept {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    __builtin_ia32_pause();
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__ __volatile__("isb");
#else
    for (int volatile turn = 0; turn < 8;) turn = turn + 1;
#endif
}

} // namespace boost::delay_queue::detail

#endif
