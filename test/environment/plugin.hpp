// Calls that are compiled inside a shared library.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_ENVIRONMENT_PLUGIN_HPP
#define BOOST_DELAY_QUEUE_TEST_ENVIRONMENT_PLUGIN_HPP

#include <boost/delay_queue.hpp>

#include <cstdint>
#include <memory>

struct Plugin {
    using Queue = boost::delay_queue::DelayQueue<
        boost::delay_queue::Timed<int, boost::delay_queue::ManualClock>>;

    std::unique_ptr<Queue> (*make)();
    Queue::Handle (*putForAnHour)(Queue&);
    bool (*take)(Queue&);
    void (*advanceAnHour)();
    std::uint32_t (*queuesMade)();
};

BOOST_SYMBOL_EXPORT Plugin firstPlugin();
BOOST_SYMBOL_EXPORT Plugin secondPlugin();

#endif
