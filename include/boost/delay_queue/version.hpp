// The library's version. The build and the packages read it from here.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_VERSION_HPP
#define BOOST_DELAY_QUEUE_VERSION_HPP

#define BOOST_DELAY_QUEUE_VERSION_MAJOR 1
#define BOOST_DELAY_QUEUE_VERSION_MINOR 0
#define BOOST_DELAY_QUEUE_VERSION_PATCH 0

#endif
