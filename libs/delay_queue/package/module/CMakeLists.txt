# The library as a module of a Boost tree, which finds its dependencies and installs it.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

cmake_minimum_required(VERSION 4.4)

project(boost_delay_queue VERSION "${BOOST_SUPERPROJECT_VERSION}" LANGUAGES CXX)

add_library(boost_delay_queue INTERFACE)
add_library(Boost::delay_queue ALIAS boost_delay_queue)
target_include_directories(boost_delay_queue INTERFACE include)
target_compile_features(boost_delay_queue INTERFACE cxx_std_23)

# The tree reads these names from the text, and older ones want one on each line.
target_link_libraries(boost_delay_queue INTERFACE
    Boost::assert
    Boost::atomic
    Boost::chrono
    Boost::config
    Boost::core
    Boost::intrusive
    Boost::multiprecision
    Boost::thread
    Boost::throw_exception
)
