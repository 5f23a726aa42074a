// What a call can wait for.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_WAIT_GOAL_HPP
#define BOOST_DELAY_QUEUE_DETAIL_WAIT_GOAL_HPP

#include <cstddef>
#include <cstdint>

namespace boost::delay_queue::detail {

// Each has a wait list of its own. A goal is also reached once it is certain never to be.
struct DueHead {
    static constexpr std::size_t list = 0;
};

struct FreePlace {
    static constexpr std::size_t list = 1;
};

// These two may hold for only a moment, so the queue counts such moments while anybody waits.
struct Finished {
    static constexpr std::size_t list = 2;
    std::uint64_t momentsBefore;
};

struct Idle {
    static constexpr std::size_t list = 3;
    std::uint64_t momentsBefore;
};

inline constexpr std::size_t goalCount = 4;

} // namespace boost::delay_queue::detail

#endif
