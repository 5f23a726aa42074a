// Built as two shared libraries with hidden visibility, each with its own function name PLUGIN.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "plugin.hpp"

Plugin PLUGIN() {
    using namespace boost::delay_queue;
    return {[] { return std::make_unique<Plugin::Queue>(); },
            [](Plugin::Queue& queue) { return queue.put({1, std::chrono::hours(1)}); },
            [](Plugin::Queue& queue) { return queue.take().has_value(); },
            [] { ManualClock::advance(std::chrono::hours(1)); },
            [] { return detail::StoreCount::value.load(); }};
}
