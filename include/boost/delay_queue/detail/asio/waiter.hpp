// How an asynchronous take waits: in the queue's wait list, on an Asio timer.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_WAITER_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_WAITER_HPP

#include <utility> // Asio 1.74 uses it without including it

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/delay_queue/detail/core.hpp>
#include <boost/delay_queue/manual_clock.hpp>
#include <boost/thread/mutex.hpp>

#include <mutex>
#include <optional>

namespace boost::delay_queue::detail {

// Lets any thread cancel a context's timers, up to the moment that the context starts to shut
// down. Services shut down newest first, so this must be created after the first timer.
struct TimerGuard final : asio::execution_context::service {
    explicit TimerGuard(asio::execution_context& owner) : service(owner) {}

    void shutdown() override {
        std::lock_guard const lock(mutex);
        open = false;
    }

    static inline asio::execution_context::id id;
    boost::mutex mutex;
    bool open = true;
};

// It is in the wait list from construction until it has a result or is destroyed.
template <class Core>
class AsioWaiter final : public Waiter {
    using E = typename Core::Element;
    using Transaction = typename Core::Transaction;

public:
    AsioWaiter(Core& core, void const* team)
        : Waiter(team != nullptr ? team : static_cast<Waiter*>(this)), core_(&core) {
        Transaction(core).join(DueHead(), *this);
    }

    ~AsioWaiter() override {
        if (core_ != nullptr) {
            Transaction transaction(*core_);
            leave(transaction);
        }
        if (guard_ != nullptr) std::lock_guard const untilWakeHasReturned(guard_->mutex);
    }

    [[nodiscard]] bool isAbandoned() const noexcept { return core_ == nullptr; }

    // Gets the result: the due head, or nothing from a drained queue. If there is none yet, it sets
    // `until` for sleep(). `executor()` says where a timer should run.
    template <class GetExecutor>
    std::optional<E> attempt(std::optional<Instant>& until, GetExecutor executor) {
        Transaction transaction(*core_);
        Alarm ready = timer_ ? transaction->alarmForWaiter(DueHead(), Core::Sync::now())
                             : transaction->alarm(DueHead());
        if (ready.due != atOnce && !timer_) { // most operations never need one
            createTimer(executor());
            ready = transaction->alarmForWaiter(DueHead(), Core::Sync::now());
        }
        if (ready.due == atOnce) {
            leave(transaction);
            return transaction.extract(transaction->nextOut());
        }
        until = sleepUntil(ready.wake, never, Core::Sync::now());
        return std::nullopt;
    }

    template <class Handler>
    void sleep(Instant until, Handler&& handler) {
        std::lock_guard const lock(guard_->mutex);
        timer_->expires_at(std::exchange(woken_, false) ? Instant() : until);
        timer_->async_wait(std::forward<Handler>(handler));
    }

    void wake() noexcept override {
        std::lock_guard const lock(guard_->mutex);
        if (guard_->open && timer_->cancel() == 0) woken_ = true;
    }

    void abandon() noexcept override {
        core_ = nullptr;
        if (guard_ != nullptr) wake();
    }

private:
    void createTimer(asio::any_io_executor const& executor) {
        timer_.emplace(executor);
        guard_ = &asio::use_service<TimerGuard>(asio::query(executor, asio::execution::context));
        onAdvance_.emplace(*this);
    }

    void leave(Transaction& transaction) noexcept {
        transaction.leave(DueHead(), *this);
        core_ = nullptr;
    }

    Core* core_;
    TimerGuard* guard_ = nullptr;
    bool woken_ = false; // guarded, like the timer
    std::optional<asio::steady_timer> timer_;
    std::optional<AdvanceListener<ClockOf<E>>> onAdvance_;
};

} // namespace boost::delay_queue::detail

#endif
