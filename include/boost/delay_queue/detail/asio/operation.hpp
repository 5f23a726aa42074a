// The one asynchronous operation: it waits for a goal, makes an attempt, and calls its handler.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_DETAIL_ASIO_OPERATION_HPP
#define BOOST_DELAY_QUEUE_DETAIL_ASIO_OPERATION_HPP

#include <boost/core/no_exceptions_support.hpp>
#include <boost/delay_queue/detail/asio/attempts.hpp>
#include <boost/delay_queue/detail/asio/cancellation.hpp>
#include <boost/delay_queue/detail/asio/executor.hpp>
#include <boost/delay_queue/detail/asio/group.hpp>
#include <boost/delay_queue/detail/asio/pool.hpp>
#include <boost/delay_queue/detail/core.hpp>

#include <boost/asio/associated_allocator.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

namespace boost::delay_queue::detail {

// The attempt is made on the handler's executor, with the handler called next. So a context that
// stops or is destroyed has changed nothing.
//
// It belongs to an executor while it is called, and otherwise to its group. Most never need one,
// and are in the wait list by themselves only to hear of the queue's destruction.
template <class Attempt, class Handler, class Fallback>
class Operation final : public Member, public Waiter { // NOLINT(misc-multiple-inheritance)
    using Core = Attempt::Core;
    using Goal = Attempt::Goal;
    using Transaction = Core::Transaction;
    using Sync = Core::Sync;
    using Group = detail::Group<Sync, typename Transaction::Clock>;
    using Pool = GroupPool<Sync, typename Transaction::Clock>;
    using Executor = asio::associated_executor_t<Handler, Fallback>;
    using Allocator = asio::associated_allocator_t<Handler>;
    using Traits = std::allocator_traits<Allocator>::template rebind_traits<Operation>;

public:
    static void start(Core& core, Attempt&& attempt, Handler&& handler, Fallback const& fallback) {
        typename Traits::allocator_type allocator(asio::get_associated_allocator(handler));
        Owner operation(new (std::to_address(Traits::allocate(allocator, 1)))
                            Operation(core, std::move(attempt), std::move(handler), fallback));
        operation->link_.connect(operation->handler_, *operation);
        if (Group* const group = operation.release()->begin(core)) group->proceed();
    }

    void cancel() noexcept {
        if (group_ != nullptr)
            group_->dismiss(*this, asio::error::operation_aborted);
        else
            error_ = asio::error::operation_aborted;
    }

private:
    struct Destroy {
        void operator()(Operation* operation) const noexcept { operation->destroy(); }
    };

    using Owner = std::unique_ptr<Operation, Destroy>;

    struct Step {
        using allocator_type = Allocator;
        [[nodiscard]] Allocator get_allocator() const noexcept { return allocator; }
        void operator()() { step(std::move(operation)); }

        Owner operation;
        Allocator allocator;
    };

    // Asio requires that these moves and copies do not throw.
    Operation(Core& core, Attempt&& attempt, Handler&& handler, Fallback const& fallback) noexcept
        : Waiter(&core), attempt_(std::move(attempt)), handler_(std::move(handler)),
          executor_(asio::get_associated_executor(handler_, fallback)), fallback_(fallback) {}

    ~Operation() override {
        Group* const group = group_;
        if (Core* const core = liveCore()) {
            Transaction transaction(*core);
            leave(transaction);
        } else {
            leaveAbandonedGroup();
        }
        if (group != nullptr) group->proceedLater();
    }

    // Returns its group if it has to wait, and otherwise calls it.
    Group* begin(Core& core) {
        {
            Transaction transaction(core);
            core_ = &core;
            transaction.join(Goal(), *this);
            BOOST_TRY {
                Alarm const ready = transaction->alarm(Goal());
                if (!ready.isNow() && !takesATurn(transaction, ready) && wait(transaction))
                    return group_;
            }
            BOOST_CATCH(...) { failure_ = std::current_exception(); }
            BOOST_CATCH_END
        }
        call(false);
        return nullptr;
    }

    static void step(Owner operation) {
        Group* group = operation->group_;
        auto const proceed = [&group] {
            if (group != nullptr) group->proceed();
        };
        bool isOver = false;
        BOOST_TRY { isOver = operation->look(group); }
        BOOST_CATCH(...) {
            operation.reset();
            proceed();
            BOOST_RETHROW
        }
        BOOST_CATCH_END
        Operation& self = *operation.release();
        if (!isOver) return group != nullptr ? proceed() : self.call(false);

        self.link_.disconnect(self.handler_);
        auto const work = std::move(self.fallback_);
        system::error_code const error = self.error_;
        Attempt attempt = std::move(self.attempt_);
        Handler handler = self.release();
        // The others come first, since the handler may take long.
        detail::doBoth(proceed, [&] { attempt.complete(handler, error); });
    }

    // Returns whether the operation is over. If not, it now belongs to `group`, or else takes a
    // turn.
    bool look(Group*& group) {
        if (failure_) std::rethrow_exception(failure_);
        if (liveCore() == nullptr) {
            error_ = asio::error::operation_aborted;
            leaveAbandonedGroup();
            return true;
        }
        Transaction transaction(*core_);
        if (!error_) {
            Alarm const ready = group_ != nullptr ? transaction->alarmForWaiter(Goal(), Sync::now())
                                                  : transaction->alarm(Goal());
            if (ready.isNow()) {
                error_ = attempt_.make(*core_, transaction);
            } else if (takesATurn(transaction, ready) || wait(transaction)) {
                group = group_;
                return false;
            }
        }
        leave(transaction);
        return true;
    }

    // Whether to go round the loop and look again, which costs far less than setting a timer: once
    // if another handler may be about to help, and a few times if the head is all but due.
    bool takesATurn(Transaction& transaction, Alarm ready) {
        if (group_ != nullptr ||
            transaction->waitLists[Goal::list].leaderOf(&detail::contextOf(loop())) != nullptr)
            return false;
        bool const isNear = transaction->options.tolerance.count() == 0 &&
                            ready.due < Sync::now() + std::chrono::microseconds(5);
        return turns_++ < (isNear ? 16 : ready.due == never ? 1 : 0);
    }

    // Returns false, with an error, if no timer can be had.
    bool wait(Transaction& transaction) {
        if (group_ == nullptr) {
            error_ = detail::errorFrom([&] { findGroup(transaction); });
            if (group_ == nullptr && !error_) error_ = asio::error::operation_aborted;
            if (error_) return false;
            transaction.leave(Goal(), *this);
            work_.emplace(executor_);
        }
        group_->wait(*this, readyTime(transaction));
        return true;
    }

    // There is none in a context that is shutting down, since nothing would destroy its members.
    void findGroup(Transaction& transaction) {
        asio::execution_context& context = detail::contextOf(loop());
        pool_ = &asio::use_service<Pool>(context);
        if (pool_->isShutDown()) return;
        group_ = static_cast<Group*>(transaction->waitLists[Goal::list].leaderOf(&context));
        if (group_ != nullptr) return;
        group_ = &pool_->acquire();
        transaction.join(Goal(), *group_);
    }

    // If the head's getDelay() throws, a member is called to ask again, since it has somebody to
    // tell. That of the next element can wait until it is the head.
    static auto readyTime(Transaction& transaction) noexcept {
        return [&transaction](Instant now) {
            Alarm const ready = detail::orIfItThrows(
                [&] { return transaction->alarmForWaiter(Goal(), now); }, Alarm{atOnce});
            return detail::orIfItThrows([&] { return transaction->loopWake(ready); }, ready.wake);
        };
    }

    void leave(Transaction& transaction) noexcept {
        if (group_ == nullptr) {
            transaction.leave(Goal(), *this);
        } else if (group_->remove(*this, readyTime(transaction))) {
            transaction.leave(Goal(), *group_);
            pool_->release(*group_);
        }
        core_ = nullptr;
        group_ = nullptr;
    }

    void leaveAbandonedGroup() noexcept {
        if (group_ != nullptr && group_->remove(*this, [](Instant) { return atOnce; }))
            pool_->release(*group_);
        core_ = nullptr;
        group_ = nullptr;
    }

    [[nodiscard]] Core* liveCore() const noexcept {
        return group_ != nullptr && group_->isAbandoned() ? nullptr : core_;
    }

    // A copy, since the operation may be over before a call to it returns.
    [[nodiscard]] auto loop() const noexcept {
        if constexpr (HasALoop<Executor>)
            return executor_;
        else
            return fallback_.get_executor();
    }

    void call(bool mayRunNow) override {
        auto const submit = [mayRunNow, target = loop()](auto&& function) {
            if (mayRunNow)
                asio::dispatch(target, std::forward<decltype(function)>(function));
            else
                asio::post(target, std::forward<decltype(function)>(function));
        };
        Step next{Owner(this), asio::get_associated_allocator(handler_)};
        if constexpr (HasALoop<Executor>)
            submit(std::move(next));
        else
            submit(asio::bind_executor(executor_, std::move(next)));
    }

    // The handler may own the memory and the queue, so it outlives the operation.
    Handler release() noexcept {
        Handler handler = std::move(handler_);
        typename Traits::allocator_type allocator(asio::get_associated_allocator(handler));
        auto const memory = std::pointer_traits<typename Traits::pointer>::pointer_to(*this);
        this->~Operation();
        Traits::deallocate(allocator, memory, 1);
        return handler;
    }

    void destroy() noexcept override { release(); }
    [[nodiscard]] ExecutorRef executor() const noexcept override {
        return ExecutorRef(std::in_place, executor_);
    }
    void wake() noexcept override {}
    void abandon() noexcept override { core_ = nullptr; }

    Attempt attempt_;
    Handler handler_;
    Executor executor_;
    asio::executor_work_guard<Fallback> fallback_;
    std::optional<asio::executor_work_guard<Executor>> work_; // being called counts as work too
    CancellationLink<Operation> link_;
    Core* core_ = nullptr; // while it is in the wait list or in a group
    Group* group_ = nullptr;
    Pool* pool_ = nullptr;
    int turns_ = 0;
    std::exception_ptr failure_; // from begin(), to leave run() as one from a later look does
};

} // namespace boost::delay_queue::detail

#endif
