// What an asynchronous operation needs to know about executors.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_EXECUTOR_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_EXECUTOR_HPP

#include <utility> // Asio 1.74 uses it without including it

#include <boost/asio/associated_executor.hpp>
#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution/executor.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/is_executor.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/asio/use_future.hpp>

#include <concepts>
#include <memory>

namespace boost::delay_queue::detail {

// Asio has two models of executor, which name their context differently.
template <class Executor>
concept QueriesContext = requires(Executor const& executor) {
    {
        asio::query(executor, asio::execution::context)
    } -> std::convertible_to<asio::execution_context&>;
};

template <class Executor>
concept NamesContext = requires(Executor const& executor) {
    { executor.context() } -> std::convertible_to<asio::execution_context&>;
};

template <class Executor>
concept IoExecutor = (asio::execution::is_executor<Executor>::value && QueriesContext<Executor>) ||
                     (asio::is_executor<Executor>::value && NamesContext<Executor>);

template <IoExecutor Executor>
asio::execution_context& contextOf(Executor const& executor) {
    if constexpr (QueriesContext<Executor>)
        return asio::query(executor, asio::execution::context);
    else
        return executor.context();
}

template <class A, class B>
inline constexpr bool ofOneTemplate = false;
template <template <class...> class Template, class... A, class... B>
inline constexpr bool ofOneTemplate<Template<A...>, Template<B...>> = true;

template <class Executor>
concept OfAFuture =
    ofOneTemplate<Executor, asio::associated_executor_t<asio::async_result<
                                asio::use_future_t<>, void()>::completion_handler_type>>;

// Whether a handler's executor is a place to wait. The two that are left out would start the
// system executor's threads.
template <class Executor>
concept HasALoop =
    !OfAFuture<Executor> && !std::same_as<Executor, asio::system_executor> && IoExecutor<Executor>;

// Compares executors of any types. Each must outlive its reference.
class ExecutorRef {
public:
    template <class Executor>
    explicit ExecutorRef(std::in_place_t /*tag*/, Executor const& executor) noexcept
        : executor_(std::addressof(executor)), equal_(&equal<Executor>) {}

    bool operator==(ExecutorRef const& other) const noexcept {
        return equal_ == other.equal_ && equal_(executor_, other.executor_);
    }

private:
    template <class Executor>
    static bool equal(void const* a, void const* b) noexcept {
        return *static_cast<Executor const*>(a) == *static_cast<Executor const*>(b);
    }

    void const* executor_;
    bool (*equal_)(void const*, void const*) noexcept;
};

// Runs a timer's handler on whichever thread of the context sees it expire, outside any strand.
struct AnyThreadOf {
    [[nodiscard]] asio::execution_context&
    query(asio::execution::context_t /*property*/) const noexcept {
        return *context;
    }

    template <class F>
    void execute(F f) const {
        std::move(f)();
    }

    bool operator==(AnyThreadOf const&) const = default;

    asio::execution_context* context;
};

} // namespace boost::delay_queue::detail

#endif
