// The real queue on a lock, a clock and a sleeper that a test supplies.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_ON_SYNC_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_ON_SYNC_HPP

#include <boost/delay_queue.hpp>

#include <memory>

namespace test {

template <class T, class Sync>
struct OnSync : std::allocator<T> {
    template <class U>
    struct rebind {
        using other = OnSync<U, Sync>;
    };

    OnSync() = default;
    template <class U>
    explicit OnSync(OnSync<U, Sync> const& /*other*/) noexcept {}
};

template <class Sync, class E>
using QueueOn = boost::delay_queue::DelayQueue<E, OnSync<E, Sync>>;

} // namespace test

template <class T, class Sync>
struct boost::delay_queue::detail::SyncFor<test::OnSync<T, Sync>> {
    using type = Sync;
};

#endif
