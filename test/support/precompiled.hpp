// The other libraries' headers that every test needs, compiled once. This library's are left out,
// so that a change to them does not rebuild it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_PRECOMPILED_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_PRECOMPILED_HPP

#include <boost/atomic/atomic.hpp>
#include <boost/intrusive/list.hpp>
#include <boost/test/unit_test.hpp>
#include <boost/thread/condition_variable.hpp>
#include <boost/thread/thread_only.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <random>
#include <ranges>
#include <thread>

#endif
