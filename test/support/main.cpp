// The entry point of every test program.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#define BOOST_TEST_MODULE delay_queue
#include <boost/test/unit_test.hpp>
