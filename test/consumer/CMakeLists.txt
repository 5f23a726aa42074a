# A user's CMake project. WAY says how it gets the library, and FROM says from where.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

if(FIND_BOOST_FIRST)
    find_package(Boost CONFIG REQUIRED COMPONENTS ${FIND_BOOST_FIRST})
endif()

if(WAY STREQUAL subdirectory)
    add_subdirectory("${FROM}" delay_queue)
elseif(WAY STREQUAL fetch)
    include(FetchContent)
    FetchContent_Declare(boost_delay_queue GIT_REPOSITORY "file://${FROM}" GIT_TAG HEAD)
    FetchContent_MakeAvailable(boost_delay_queue)
elseif(WAY STREQUAL boost)
    find_package(Boost CONFIG REQUIRED COMPONENTS delay_queue PATHS "${FROM}" NO_DEFAULT_PATH)
else()
    find_package(boost_delay_queue 1.0 REQUIRED PATHS "${FROM}" NO_DEFAULT_PATH)
endif()

add_executable(app app.cpp)
target_link_libraries(app PRIVATE Boost::delay_queue)
