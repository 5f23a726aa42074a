// What an asynchronous take needs to know about its handler's executor.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_EXECUTOR_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_EXECUTOR_HPP

#include <utility> // Asio 1.74 uses it without including it

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/config.hpp>

#include <concepts>
#include <typeinfo>

namespace boost::delay_queue::detail {

// That of use_future would start the system executor's threads.
template <class Executor>
inline constexpr bool isPromiseExecutor = false;
template <class... Arguments>
inline constexpr bool isPromiseExecutor<asio::detail::promise_executor<Arguments...>> = true;

template <class Executor>
concept IoExecutor = !isPromiseExecutor<Executor> && requires(Executor const& executor) {
    requires std::convertible_to<Executor, asio::any_io_executor>;
    asio::query(executor, asio::execution::context);
};

// Where the operation's timer runs. It should end when the handler's context does.
template <class Executor, IoExecutor Fallback>
auto loopOf(Executor const& executor, Fallback const& fallback) {
    if constexpr (IoExecutor<Executor>)
        return executor;
    else if constexpr (requires { executor.context().get_executor().context().run(); })
        return executor.context().get_executor(); // io_context::strand
    else
        return fallback;
}

// Operations that need only their context in order to run can follow one another, so the context
// is their team. Any other has none: a strand can be busy while the next is free.
template <class Executor>
void const* teamOf(Executor const& /*executor*/) noexcept {
    return nullptr;
}

template <class Allocator, auto Bits>
void const*
teamOf(asio::io_context::basic_executor_type<Allocator, Bits> const& executor) noexcept {
    return &asio::query(executor, asio::execution::context);
}

template <class Allocator, auto Bits>
void const*
teamOf(asio::thread_pool::basic_executor_type<Allocator, Bits> const& executor) noexcept {
    return &asio::query(executor, asio::execution::context);
}

#ifndef BOOST_NO_RTTI
inline void const* teamOf(asio::any_io_executor const& executor) noexcept {
    bool const bare = executor.target_type() == typeid(asio::io_context::executor_type) ||
                      executor.target_type() == typeid(asio::thread_pool::executor_type);
    return bare ? &asio::query(executor, asio::execution::context) : nullptr;
}
#endif

} // namespace boost::delay_queue::detail

#endif
