// asyncTake: DelayQueue::take as an Asio operation.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_ASIO_HPP
#define BOOST_DELAY_QUEUE_ASIO_HPP

#include <boost/delay_queue/detail/asio_waiter.hpp>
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

template <class Executor>
concept IoExecutor = requires(Executor const& executor) {
    requires std::convertible_to<Executor, asio::any_io_executor>;
    asio::query(executor, asio::execution::context);
};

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
        Result result = waiter_->attempt(until, [&] { return timerExecutor(self); });
        auto waiter = std::move(waiter_);
        if (until) {
            waiter_ = waiter; // if sleep() throws, the waiter must outlive it
            return waiter->sleep(*until, std::move(self));
        }
        waiter.reset();
        self.complete(system::error_code(), std::move(result));
    }

private:
    using Result = std::optional<typename Core::Element>;

    template <class Self>
    void start(Self& self) {
        // Operations that need nothing but one context to run can follow one another.
        void const* team = nullptr;
        if constexpr (IoExecutor<decltype(self.get_executor())>)
            team = &asio::query(self.get_executor(), asio::execution::context);
#if BOOST_ASIO_VERSION >= 102000
        self.reset_cancellation_state(asio::enable_total_cancellation());
#endif
        waiter_ = std::make_shared<AsioWaiter<Core>>(*core_, team);
        if constexpr (IoExecutor<decltype(self.get_executor())>)
            asio::post(std::move(self));
        else
            asio::post(Fallback(fallback_), std::move(self));
    }

    template <class Self>
    asio::any_io_executor timerExecutor(Self& self) const {
        if constexpr (IoExecutor<decltype(self.get_executor())>)
            return self.get_executor();
        else
            return fallback_;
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
template <detail::IoExecutor Executor, Delayed E, class Allocator,
          asio::completion_token_for<detail::TakeSignature<E>> Token>
auto asyncTake(Executor const& executor, DelayQueue<E, Allocator>& queue, Token&& token) {
    return asio::async_compose<Token, detail::TakeSignature<E>>(
        detail::TakeOperation(detail::CoreAccess::core(queue), executor), token, executor);
}

/// For a token that brings its executor, such as use_awaitable.
template <Delayed E, class Allocator, asio::completion_token_for<detail::TakeSignature<E>> Token>
    requires detail::BringsAnExecutor<Token, E>
auto asyncTake(DelayQueue<E, Allocator>& queue, Token&& token) {
    return asyncTake(asio::system_executor(), queue, std::forward<Token>(token));
}

} // namespace boost::delay_queue

#endif
