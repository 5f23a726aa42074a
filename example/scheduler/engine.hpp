// The queue of tasks, and what a thread does to run one. The workers share it with the Scheduler,
// so that a task can destroy its own scheduler.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_ENGINE_HPP
#define BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_ENGINE_HPP

#include "task.hpp"

#include <boost/delay_queue.hpp>

#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <set>
#include <stop_token>
#include <string>

namespace example {

/// Is told of each exception from a task. Returning false ends a periodic task.
using ErrorHandler = std::function<bool(std::exception_ptr)>;

inline bool printError(std::exception_ptr const& error) {
    try {
        std::rethrow_exception(error);
    } catch (std::exception const& known) {
        std::cerr << std::string("scheduler: uncaught exception: ") + known.what() + '\n';
    } catch (...) {
        std::cerr << "scheduler: uncaught exception of unknown type\n";
    }
    return true;
}

namespace detail {

enum class Cancel : char { periodic, all };

template <class Clock>
struct Engine : std::enable_shared_from_this<Engine<Clock>> {
    using TimePoint = typename Clock::time_point;

    struct Job : Task {
        using Task::Task;

        virtual void call(std::stop_token const& stop) = 0;
        virtual TimePoint nextDue() = 0; // of a periodic task

        std::shared_ptr<Task> dequeue() final {
            auto const alive = engine->shared_from_this(); // this job may be all that it waits for
            auto element = alive->queue.remove(handle);
            alive->noteProgress();
            return element ? std::move(element->value) : nullptr;
        }

        [[nodiscard]] std::chrono::nanoseconds delay() const final {
            return boost::delay_queue::toNanoseconds(boost::delay_queue::Timed(0, due).getDelay());
        }

        Engine* engine = nullptr; // it lives as long as any of its jobs is scheduled
        boost::delay_queue::Handle handle;
        TimePoint due;
        std::shared_ptr<Job> nextInList;
    };

    struct JobList {
        void push(std::shared_ptr<Job> const& job) { job->nextInList = std::exchange(first, job); }

        std::shared_ptr<Job> pop() {
            return first ? std::exchange(first, std::move(first->nextInList)) : nullptr;
        }

        std::shared_ptr<Job> first;
    };

    using Element = boost::delay_queue::Timed<std::shared_ptr<Job>, Clock>;

    explicit Engine(ErrorHandler handler) : onError(std::move(handler)) {}

    // False once the queue is closed. A periodic job's mutex must be held, since its runner will
    // write the handle too. Taking any J saves the caller a copy of the pointer.
    template <std::derived_from<Job> J>
    bool enqueue(std::shared_ptr<J> const& job, TimePoint due) {
        job->due = due;
        job->handle = queue.offer({job, due});
        return static_cast<bool>(job->handle);
    }

    // Runs what `next()` yields until it is empty, and returns how many runs there were.
    template <class Next>
    std::size_t work(Next next) {
        std::unique_lock lock(mutex);
        auto const self = runners.insert(std::this_thread::get_id());
        lock.unlock();
        std::size_t runs = 0;
        while (auto const element = next()) runs += run(element->value) ? 1U : 0U;
        lock.lock();
        runners.erase(self);
        progress.notify_all();
        return runs;
    }

    bool run(std::shared_ptr<Job> const& job) {
        std::unique_lock lock(job->mutex);
        if (job->state != TaskState::scheduled) return false; // cancelled on its way here
        if (job->periodic && closed) {                        // shutdown() missed it on its way
            lock.unlock();
            job->cancel(job);
            return false;
        }
        job->state = TaskState::running;
        job->runner = std::this_thread::get_id();
        lock.unlock();

        std::exception_ptr error = attempt([&] { job->call(stop); });
        if ((!error || report(error)) && job->periodic) {
            bool requeued = false;
            error = attempt([&] { requeued = requeue(job); });
            if (requeued) return true;
            if (error) report(error);
        }

        job->dropCallable();
        lock.lock();
        if (job->state == TaskState::running)
            job->state = error ? TaskState::failed : TaskState::done;
        job->error = error;
        job->runner = {};
        if (job->ended) job->ended->notify_all();
        return true;
    }

    bool requeue(std::shared_ptr<Job> const& job) {
        std::lock_guard const lock(job->mutex);
        if (job->state == TaskState::cancelled || !enqueue(job, job->nextDue())) {
            job->state = TaskState::cancelled;
            return false;
        }
        job->state = TaskState::scheduled;
        job->runner = {};
        return true;
    }

    template <class F>
    static std::exception_ptr attempt(F f) noexcept {
        try {
            f();
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    bool report(std::exception_ptr const& error) const {
        bool goOn = true;
        if (auto const worse = attempt([&] { goOn = onError(error); })) {
            printError(error);
            printError(worse);
        }
        return goOn;
    }

    // Closes the queue, cancels the jobs that it names, and returns how many. It allocates nothing,
    // and frees the captures last, since one may own the scheduler.
    std::size_t close(Cancel which) {
        auto const alive = this->shared_from_this();
        closed = true;
        ++withdrawing;
        queue.close();
        JobList withdrawn;
        queue.removeIf([&](Element const& element) {
            bool const goes = which == Cancel::all || element.value->periodic;
            if (goes) withdrawn.push(element.value);
            return goes;
        });

        std::size_t count = 0;
        while (auto const job = withdrawn.pop()) {
            std::scoped_lock const lock(job->mutex, mutex);
            if (job->state != TaskState::scheduled) continue; // its future was quicker
            job->state = TaskState::cancelled;
            cancelled.push(job);
            ++count;
        }
        --withdrawing;
        noteProgress();
        if (which == Cancel::all) stopSource.request_stop();
        freeCancelled();
        return count;
    }

    void freeCancelled() {
        auto const next = [this] {
            std::lock_guard const lock(mutex);
            return cancelled.pop();
        };
        while (auto const job = next()) job->finishCancel();
    }

    void noteProgress() {
        if (!closed) return;
        std::lock_guard const lock(mutex);
        progress.notify_all();
    }

    bool awaitTermination(std::chrono::steady_clock::time_point deadline) {
        std::unique_lock lock(mutex);
        if (runners.contains(std::this_thread::get_id())) throwSelfWait();
        return progress.wait_until(lock, deadline, [this] {
            return runners.empty() && queue.isDrained() && withdrawing == 0;
        });
    }

    boost::delay_queue::DelayQueue<Element> queue;
    ErrorHandler const onError;
    std::stop_source stopSource;
    std::stop_token const stop = stopSource.get_token();
    std::atomic<bool> closed = false; // as the queue is, but without taking its lock
    std::atomic<int> withdrawing = 0; // shutdowns whose jobs have left the queue and not yet ended

    std::mutex mutex;
    std::condition_variable progress;
    std::multiset<std::thread::id> runners; // the threads inside work()
    JobList cancelled;                      // by a shutdown, with their captures yet to be freed
};

} // namespace detail
} // namespace example

#endif
