# The library for CMake: the target Boost::delay_queue, its installation and its packages. The tests
# and examples are built by b2.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

cmake_minimum_required(VERSION 4.4)

file(STRINGS include/boost/delay_queue/version.hpp version REGEX "_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
set(oldest_boost 1.74)

project(boost_delay_queue VERSION ${version} LANGUAGES CXX
    DESCRIPTION "A blocking queue that delivers each element once its delay is over")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "DelayQueue needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()

if(NOT (TARGET Boost::thread AND TARGET Boost::chrono AND TARGET Boost::atomic))
    find_package(Boost ${oldest_boost} CONFIG REQUIRED COMPONENTS thread chrono atomic)
endif()

add_library(boost_delay_queue INTERFACE)
add_library(Boost::delay_queue ALIAS boost_delay_queue)
set_target_properties(boost_delay_queue PROPERTIES EXPORT_NAME delay_queue)
target_include_directories(boost_delay_queue INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(boost_delay_queue INTERFACE cxx_std_23)
target_link_libraries(boost_delay_queue INTERFACE Boost::thread Boost::chrono Boost::atomic)

if(PROJECT_IS_TOP_LEVEL)
    include(libs/delay_queue/package/install.cmake)
endif()
