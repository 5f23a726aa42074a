// The life of one scheduled task, and the future through which its owner sees it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_TASK_HPP
#define BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_TASK_HPP

#include <boost/delay_queue/time.hpp>

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <exception>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>
#include <variant>

namespace example {

using boost::delay_queue::Duration;

// scheduled -> running -> done or failed. A periodic task goes back from running to scheduled.
// cancelled can follow scheduled, or running if the task is periodic.
enum class TaskState : char { scheduled, running, done, failed, cancelled };

struct TaskCancelled : std::runtime_error {
    TaskCancelled() : std::runtime_error("scheduler: the task was cancelled") {}
};

namespace detail {

template <Duration D>
std::chrono::steady_clock::time_point after(D timeout) {
    return boost::delay_queue::deadlineAfter(std::chrono::steady_clock::now(), timeout);
}

[[noreturn]] inline void throwSelfWait() {
    throw std::logic_error("scheduler: a task cannot wait for itself");
}

// The mutex orders cancel() against the start of a run. It is taken before the queue's lock, and
// no user code runs under it.
struct Task {
    explicit Task(bool isPeriodic) : periodic(isPeriodic) {}
    Task(Task const&) = delete;
    Task& operator=(Task const&) = delete;
    virtual ~Task() = default;

    // Returns the queue's reference to the task, if it still had one.
    virtual std::shared_ptr<Task> dequeue() = 0;
    virtual void dropCallable() noexcept = 0;
    [[nodiscard]] virtual std::chrono::nanoseconds delay() const = 0;

    // `self` may be one of the task's own captures.
    bool cancel(std::shared_ptr<Task> const& self) {
        std::unique_lock lock(mutex);
        if (state == TaskState::running && periodic) {
            state = TaskState::cancelled; // its runner does the rest
            return true;
        }
        if (state != TaskState::scheduled) return false;
        std::shared_ptr<Task> keepAlive = dequeue();
        if (!keepAlive) keepAlive = self;
        state = TaskState::cancelled;
        lock.unlock();
        finishCancel();
        return true;
    }

    // Without the mutex. `ended` is no longer written once the task has ended.
    void finishCancel() noexcept {
        dropCallable();
        if (ended) ended->notify_all();
    }

    bool waitUntil(std::chrono::steady_clock::time_point deadline) {
        std::unique_lock lock(mutex);
        if (runner == std::this_thread::get_id()) throwSelfWait();
        auto const hasEnded = [this] {
            return state > TaskState::running && runner == std::thread::id();
        };
        if (hasEnded()) return true;
        if (!ended) ended.emplace();
        return ended->wait_until(lock, deadline, hasEnded);
    }

    std::mutex mutex;
    std::optional<std::condition_variable> ended; // most tasks are never waited for
    std::thread::id runner;                       // set while a run is under way
    std::exception_ptr error;
    TaskState state = TaskState::scheduled;
    bool const periodic;
};

template <class R>
using Result = std::optional<std::conditional_t<std::is_void_v<R>, std::monostate, R>>;

// A container calls itself copyable even if its elements are not.
template <class R>
concept Copyable = std::copy_constructible<R> &&
                   !requires { requires !std::copy_constructible<typename R::value_type>; };

} // namespace detail

/// Copies refer to the same task. Dropping a future cancels nothing.
template <class R>
    requires std::is_void_v<R> || std::is_move_constructible_v<R>
class ScheduledFuture {
public:
    /// A future with no task. Its members throw std::future_error.
    ScheduledFuture() = default;

    /// `result` is a part of `task`.
    ScheduledFuture(std::shared_ptr<detail::Task> task, detail::Result<R>& result)
        : task_(std::move(task)), result_(&result) {}

    /// Waits, then returns the result or throws the task's exception or TaskCancelled. A result
    /// that cannot be copied can be had once.
    R get() {
        wait();
        if (state() == TaskState::cancelled) throw TaskCancelled();
        if (task().error) std::rethrow_exception(task().error);
        if constexpr (detail::Copyable<R>) {
            return result_->value();
        } else if constexpr (!std::is_void_v<R>) {
            if (!*result_) throw std::future_error(std::future_errc::future_already_retrieved);
            R result = std::move(**result_);
            result_->reset();
            return result;
        }
    }

    /// Waits until the task has ended and no run is under way.
    void wait() const { task().waitUntil(std::chrono::steady_clock::time_point::max()); }

    template <Duration D>
    [[nodiscard]] bool waitFor(D timeout) const {
        return task().waitUntil(detail::after(timeout));
    }

    /// True if this call is the reason that no further run starts.
    bool cancel() const { return task().cancel(task_); }

    /// The time until the next run is due, or since the last one was.
    [[nodiscard]] std::chrono::nanoseconds getDelay() const {
        std::lock_guard const lock(task().mutex);
        return task().delay();
    }

    [[nodiscard]] TaskState state() const {
        std::lock_guard const lock(task().mutex);
        return task().state;
    }

private:
    [[nodiscard]] detail::Task& task() const {
        if (!task_) throw std::future_error(std::future_errc::no_state);
        return *task_;
    }

    std::shared_ptr<detail::Task> task_;
    detail::Result<R>* result_ = nullptr;
};

} // namespace example

#endif
