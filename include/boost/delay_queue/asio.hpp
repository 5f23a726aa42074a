// asyncTake, asyncTakeLease and asyncPut: the queue's blocking calls as Asio operations.
//
// Each has two forms. In the one with an executor, a handler that has none of its own runs there.
// The other is for a token that brings its executor, such as use_awaitable.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_ASIO_HPP
#define BOOST_DELAY_QUEUE_ASIO_HPP

#include <boost/delay_queue/detail/asio/attempts.hpp>
#include <boost/delay_queue/detail/asio/executor.hpp>
#include <boost/delay_queue/detail/asio/operation.hpp>
#include <boost/delay_queue/queue.hpp>

#include <boost/asio/async_result.hpp>
#include <boost/asio/system_executor.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace boost::delay_queue {
namespace detail {

// Asio moves an element several times on its way to a handler, when the queue does not have it.
template <class E>
concept MovesWithoutThrowing = Delayed<E> && std::is_nothrow_move_constructible_v<E>;

template <class Token, class Attempt>
concept TokenFor = asio::completion_token_for<Token, typename Attempt::Signature>;

// A bare callback would run on the threads of Asio's system executor, to its author's surprise.
template <class Token, class Attempt>
concept BringsAnExecutor =
    TokenFor<Token, Attempt> &&
    (!asio::completion_handler_for<std::decay_t<Token>, typename Attempt::Signature> ||
     !std::same_as<asio::associated_executor_t<std::decay_t<Token>, asio::system_executor>,
                   asio::system_executor>);

// In the place of an executor that the caller did not name.
struct Unnamed {};

template <class Executor = Unnamed>
using DefaultToken = asio::default_completion_token<Executor>::type;

// A token's adapters hide its handler until here, so what the concepts cannot see is asserted.
template <class Attempt, class Executor>
struct Initiation {
    static constexpr bool isNamed = !std::same_as<Executor, Unnamed>;
    using executor_type = std::conditional_t<isNamed, Executor, asio::system_executor>;

    [[nodiscard]] executor_type get_executor() const noexcept {
        static_assert(isNamed, "this token needs an executor as the first argument");
        return executor;
    }

    template <class Handler, class... Element>
    void operator()(Handler&& handler, Element&&... element) const {
        using Plain = std::decay_t<Handler>;
        using Own = asio::associated_executor_t<Plain, executor_type>;
        static_assert(isNamed || HasALoop<Own> || OfAFuture<Own>,
                      "a handler with no event loop needs an executor as the first argument");
        Operation<Attempt, Plain, executor_type>::start(
            *core, Attempt{std::forward<Element>(element)...},
            Plain(std::forward<Handler>(handler)), executor);
    }

    Attempt::Core* core;
    executor_type executor{};
};

template <template <class, class> class Kind, class Token, class Executor, class E, class Allocator,
          class... Element>
auto initiate(Executor const& executor, DelayQueue<E, Allocator>& queue, Token& token,
              Element&&... element) {
    using Attempt = Kind<E, Allocator>;
    (detail::requireOrderable(element), ...);
    auto const initiation = [&]() -> Initiation<Attempt, Executor> {
        if constexpr (std::same_as<Executor, Unnamed>)
            return {&CoreAccess::core(queue)};
        else
            return {&CoreAccess::core(queue), executor};
    };
    return asio::async_initiate<Token, typename Attempt::Signature>(
        initiation(), token, std::forward<Element>(element)...);
}

} // namespace detail

/// void(error_code, std::optional<E>): the head once it is due, or nothing once the queue is
/// drained or halted.
template <
    detail::IoExecutor Executor, detail::MovesWithoutThrowing E, class Allocator,
    detail::TokenFor<detail::TakeAttempt<E, Allocator>> Token = detail::DefaultToken<Executor>>
auto asyncTake(Executor const& executor, DelayQueue<E, Allocator>& queue, Token&& token = Token()) {
    return detail::initiate<detail::TakeAttempt, Token>(executor, queue, token);
}

template <
    detail::MovesWithoutThrowing E, class Allocator,
    detail::BringsAnExecutor<detail::TakeAttempt<E, Allocator>> Token = detail::DefaultToken<>>
auto asyncTake(DelayQueue<E, Allocator>& queue, Token&& token = Token()) {
    return detail::initiate<detail::TakeAttempt, Token>(detail::Unnamed(), queue, token);
}

/// void(error_code, Lease): the same, but the element keeps its place.
template <
    detail::IoExecutor Executor, Delayed E, class Allocator,
    detail::TokenFor<detail::LeaseAttempt<E, Allocator>> Token = detail::DefaultToken<Executor>>
auto asyncTakeLease(Executor const& executor, DelayQueue<E, Allocator>& queue,
                    Token&& token = Token()) {
    return detail::initiate<detail::LeaseAttempt, Token>(executor, queue, token);
}

template <
    Delayed E, class Allocator,
    detail::BringsAnExecutor<detail::LeaseAttempt<E, Allocator>> Token = detail::DefaultToken<>>
auto asyncTakeLease(DelayQueue<E, Allocator>& queue, Token&& token = Token()) {
    return detail::initiate<detail::LeaseAttempt, Token>(detail::Unnamed(), queue, token);
}

/// void(error_code, Handle, std::optional<E> refused): waits for room. If the queue is closed or
/// there is an error, the handle is empty and the element is handed back.
template <detail::IoExecutor Executor, detail::MovesWithoutThrowing E, class Allocator,
          detail::TokenFor<detail::PutAttempt<E, Allocator>> Token = detail::DefaultToken<Executor>>
auto asyncPut(Executor const& executor, DelayQueue<E, Allocator>& queue,
              std::type_identity_t<E> element, Token&& token = Token()) {
    return detail::initiate<detail::PutAttempt, Token>(executor, queue, token, std::move(element));
}

template <detail::MovesWithoutThrowing E, class Allocator,
          detail::BringsAnExecutor<detail::PutAttempt<E, Allocator>> Token = detail::DefaultToken<>>
auto asyncPut(DelayQueue<E, Allocator>& queue, std::type_identity_t<E> element,
              Token&& token = Token()) {
    return detail::initiate<detail::PutAttempt, Token>(detail::Unnamed(), queue, token,
                                                       std::move(element));
}

} // namespace boost::delay_queue

#endif
