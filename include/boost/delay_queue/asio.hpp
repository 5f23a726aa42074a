// asyncTake: DelayQueue::take as an Asio operation.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_ASIO_HPP
#define BOOST_DELAY_QUEUE_ASIO_HPP

#include <boost/delay_queue/detail/asio/executor.hpp>
#include <boost/delay_queue/detail/asio/waiter.hpp>
#include <boost/delay_queue/queue.hpp>

#include <boost/asio/compose.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/asio/version.hpp>
#include <boost/system/error_code.hpp>

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace boost::delay_queue {
namespace detail {

template <class E>
using TakeSignature = void(system::error_code, std::optional<E>);

// Asio moves a result several times on its way to a handler, when the queue has let go of it.
template <class E>
concept MovesWithoutThrowing = Delayed<E> && std::is_nothrow_move_constructible_v<E>;

// A bare callback would run on the threads of Asio's system executor, to its author's surprise.
template <class Token, class E>
concept BringsAnExecutor =
    !std::invocable<std::decay_t<Token>, system::error_code, std::optional<E>> ||
    !std::same_as<asio::associated_executor_t<std::decay_t<Token>, asio::system_executor>,
                  asio::system_executor>;

// Every step but the first runs on the handler's executor, so an element leaves the queue only
// when its handler is called next.
template <class Core, class Fallback>
class TakeOperation {
public:
    TakeOperation(Core& core, Fallback fallback) : core_(&core), fallback_(std::move(fallback)) {}

    template <class Self>
    void operator()(Self& self, system::error_code /*fromTimer*/ = {}) {
        if (!waiter_) return start(self);
        if (waiter_->isAbandoned() || isCancelled(self)) {
            waiter_.reset();
            return self.complete(system::error_code(asio::error::operation_aborted), Result());
        }
        std::optional<Instant> until;
        Result result =
            waiter_->attempt(until, [&] { return detail::loopOf(self.get_executor(), fallback_); });
        // The copy keeps the waiter alive if this operation is destroyed inside sleep().
        if (until) return std::shared_ptr(waiter_)->sleep(*until, std::move(self));
        waiter_.reset();
        self.complete(system::error_code(), std::move(result));
    }

private:
    using Result = std::optional<typename Core::Element>;

    template <class Self>
    void start(Self& self) {
#if BOOST_ASIO_VERSION >= 102000
        self.reset_cancellation_state(asio::enable_total_cancellation());
#endif
        auto const executor = self.get_executor();
        waiter_ = std::make_shared<AsioWaiter<Core>>(*core_, detail::teamOf(executor));
        if constexpr (IoExecutor<decltype(self.get_executor())>)
            asio::post(std::move(self));
        else
            asio::post(detail::loopOf(executor, fallback_), std::move(self));
    }

    template <class Self>
    static bool isCancelled([[maybe_unused]] Self& self) {
#if BOOST_ASIO_VERSION >= 102000
        return self.get_cancellation_state().cancelled() != asio::cancellation_type::none;
#else
        return false;
#endif
    }

    Core* core_;
    Fallback fallback_;
    std::shared_ptr<AsioWaiter<Core>> waiter_;
};

} // namespace detail

/// Completes with the head once it is due, or empty once the queue is drained. A handler with no
/// executor of its own runs on `executor`.
template <detail::IoExecutor Executor, detail::MovesWithoutThrowing E, class Allocator,
          asio::completion_token_for<detail::TakeSignature<E>> Token>
auto asyncTake(Executor const& executor, DelayQueue<E, Allocator>& queue, Token&& token) {
    return asio::async_compose<Token, detail::TakeSignature<E>>(
        detail::TakeOperation(detail::CoreAccess::core(queue), executor), token, executor);
}

/// For a token that brings its executor, such as use_awaitable.
template <detail::MovesWithoutThrowing E, class Allocator,
          asio::completion_token_for<detail::TakeSignature<E>> Token>
    requires detail::BringsAnExecutor<Token, E>
auto asyncTake(DelayQueue<E, Allocator>& queue, Token&& token) {
    return asyncTake(asio::system_executor(), queue, std::forward<Token>(token));
}

} // namespace boost::delay_queue

#endif
