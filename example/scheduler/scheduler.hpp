// A scheduler of one-shot and periodic tasks, on the public interface of DelayQueue alone.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_SCHEDULER_HPP
#define BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_SCHEDULER_HPP

#include "engine.hpp"
#include "task.hpp"

#include <vector>

namespace example {

using boost::delay_queue::DelayOrDeadline;
using boost::delay_queue::QueueClosed;

/// What a fixed-rate task does about runs whose time has passed.
enum class Missed : char { catchUp, skip };

/// Something to call, with a std::stop_token or with nothing.
template <class F>
concept Callable =
    std::move_constructible<F> && (std::invocable<F&, std::stop_token> || std::invocable<F&>);

template <boost::delay_queue::TimeSource Clock = std::chrono::steady_clock>
class Scheduler {
    using Engine = detail::Engine<Clock>;
    using TimePoint = typename Clock::time_point;

    template <Callable F>
    static auto invoke(F& f, std::stop_token const& stop) {
        if constexpr (std::invocable<F&, std::stop_token>)
            return std::invoke(f, std::stop_token(stop));
        else
            return std::invoke(f);
    }

    template <Callable F>
    using ResultOf = decltype(invoke(std::declval<F&>(), {}));

public:
    /// With no threads, tasks run only in runDue().
    explicit Scheduler(std::size_t threads = 1, ErrorHandler onError = printError)
        : Scheduler(std::make_shared<Engine>(std::move(onError))) {
        // Having delegated, this object is destroyed properly if a thread fails to start.
        if (!engine_->onError) throw std::invalid_argument("scheduler: onError is empty");
        while (workers_.size() < threads)
            workers_.emplace_back([e = engine_] { e->work([&] { return e->queue.take(); }); });
    }

    /// A handler that returns nothing lets periodic tasks go on.
    template <std::invocable<std::exception_ptr> F>
        requires std::is_void_v<std::invoke_result_t<F&, std::exception_ptr>>
    Scheduler(std::size_t threads, F onError)
        : Scheduler(threads,
                    [onError](auto const& error) mutable { return onError(error), true; }) {}

    Scheduler(Scheduler const&) = delete;
    Scheduler& operator=(Scheduler const&) = delete;

    /// After shutdown() it waits for the one-shots. Otherwise it begins with shutdownNow().
    ~Scheduler() {
        if (!engine_->closed || workers_.empty()) shutdownNow();
        engine_->freeCancelled(); // if one capture has led here, a worker may wait for another
        for (std::thread& worker : workers_) {
            if (worker.get_id() == std::this_thread::get_id())
                worker.detach();
            else
                worker.join();
        }
    }

    template <Callable F, DelayOrDeadline<Clock> When>
    ScheduledFuture<ResultOf<F>> schedule(F f, When when) {
        return submit<ResultOf<F>>(std::move(f), toTimePoint(when), nullptr);
    }

    /// Run n is due at first + n * period. Runs never overlap.
    template <Callable F, DelayOrDeadline<Clock> When, Duration D>
    ScheduledFuture<void> scheduleAtFixedRate(F f, When first, D period,
                                              Missed missed = Missed::catchUp) {
        TimePoint const start = toTimePoint(first);
        auto next = [phase = start, step = positive(period), missed]() mutable {
            TimePoint const now = Clock::now();
            if (missed == Missed::skip && now > phase) phase += (now - phase) / step * step;
            phase = boost::delay_queue::deadlineAfter(phase, step);
            return std::max(phase, now); // behind what is already due, so that it starves nobody
        };
        return submit<void>(std::move(f), start, next);
    }

    /// Each run is due `delay` after the last one ended.
    template <Callable F, DelayOrDeadline<Clock> When, Duration D>
    ScheduledFuture<void> scheduleWithFixedDelay(F f, When first, D delay) {
        auto next = [step = positive(delay)] { return toTimePoint(step); };
        return submit<void>(std::move(f), toTimePoint(first), next);
    }

    /// Runs, on this thread, the tasks that are due by the time of the call. Returns how many.
    std::size_t runDue() {
        auto const engine = engine_; // a task may destroy this scheduler
        return engine->work([&, now = Clock::now()] {
            auto const head = engine->queue.peek();
            return head && head->deadline <= now ? engine->queue.poll() : std::nullopt;
        });
    }

    /// The tasks that are waiting, not running.
    [[nodiscard]] std::size_t pending() const { return engine_->queue.size(); }

    /// Refuses new tasks and cancels the periodic ones. One-shots still run on time.
    void shutdown() { engine_->close(detail::Cancel::periodic); }

    /// Cancels every waiting task, and asks the running ones to stop. Returns how many it
    /// cancelled.
    std::size_t shutdownNow() { return engine_->close(detail::Cancel::all); }

    /// Waits until the scheduler is shut down and has nothing left to run.
    template <Duration D>
    [[nodiscard]] bool awaitTermination(D timeout) {
        return engine_->awaitTermination(detail::after(timeout));
    }

private:
    // `Next` gives the time of a periodic task's next run. It is nullptr_t for a one-shot.
    template <class R, class F, class Next>
    struct Job final : Engine::Job {
        Job(F&& f, Next rule)
            : Engine::Job(!std::is_null_pointer_v<Next>), callable(std::move(f)), next(rule) {}

        void call(std::stop_token const& stop) override {
            if constexpr (std::is_void_v<R>)
                invoke(*callable, stop);
            else
                result.emplace(invoke(*callable, stop));
        }

        TimePoint nextDue() override {
            if constexpr (std::is_null_pointer_v<Next>)
                return TimePoint::max();
            else
                return next();
        }

        void dropCallable() noexcept override { callable.reset(); }

        std::optional<F> callable;
        Next next;
        detail::Result<R> result;
    };

    explicit Scheduler(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

    template <class R, class F, class Next>
    ScheduledFuture<R> submit(F f, TimePoint due, Next next) {
        auto job = std::make_shared<Job<R, F, Next>>(std::move(f), next);
        job->engine = engine_.get();
        std::unique_lock lock(job->mutex, std::defer_lock);
        if (job->periodic) lock.lock();
        if (!engine_->enqueue(job, due)) throw QueueClosed();
        auto& result = job->result;
        return {std::move(job), result};
    }

    // A negative delay counts as none, and a time before the epoch as the epoch.
    template <class When>
    static TimePoint toTimePoint(When when) {
        if constexpr (Duration<When>) when = std::max(when, When::zero());
        return std::max(boost::delay_queue::Timed<int, Clock>(0, when).deadline, TimePoint());
    }

    template <Duration D>
    static typename Clock::duration positive(D period) {
        auto const step = boost::delay_queue::deadlineAfter(TimePoint(), period).time_since_epoch();
        if (step.count() <= 0) throw std::invalid_argument("scheduler: a period must be positive");
        return step;
    }

    std::shared_ptr<Engine> engine_;
    std::vector<std::thread> workers_;
};

} // namespace example

#endif
