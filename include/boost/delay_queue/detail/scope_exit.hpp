// A duty that is done however a scope is left.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_SCOPE_EXIT_HPP
#define BOOST_DELAY_QUEUE_DETAIL_SCOPE_EXIT_HPP

#include <utility>

namespace boost::delay_queue::detail {

template <class F>
class ScopeExit {
public:
    explicit ScopeExit(F duty) noexcept : duty_(std::move(duty)) {}
    ScopeExit(ScopeExit const&) = delete;
    ScopeExit& operator=(ScopeExit const&) = delete;
    ~ScopeExit() { duty_(); }

private:
    F duty_;
};

} // namespace boost::delay_queue::detail

#endif
