// Asking for memory before it is needed.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_STORE_PREFETCH_HPP
#define BOOST_DELAY_QUEUE_DETAIL_STORE_PREFETCH_HPP

#include <boost/config.hpp>

namespace boost::delay_queue::detail {

// It and its callers are forced inline, because g++ drops a call that does nothing but prefetch.
BOOST_FORCEINLINE void prefetch([[maybe_unused]] void const* address) noexcept {
#ifdef __GNUC__
    __builtin_prefetch(address);
#endif
}

} // namespace boost::delay_queue::detail

#endif
