// A scheduler of one-shot and periodic tasks, on the public interface of DelayQueue alone.
//
// The queue holds the scheduler's state. A waiting task is an element, a run is a lease, and the
// next run is a retry. The scheduler is shut down when the queue is closed, and terminated when it
// is drained. Locks are taken in the order core, queue, job, and no task is run or freed under
// one: a task and its captures may call the scheduler, and may even own it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_SCHEDULER_HPP
#define BOOST_DELAY_QUEUE_EXAMPLE_SCHEDULER_SCHEDULER_HPP

#include <boost/delay_queue.hpp>

#include <condition_variable>
#include <future>
#include <iostream>
#include <thread>
#include <vector>

namespace example {

namespace dq = boost::delay_queue;
using dq::DelayOrDeadline, dq::Duration, dq::QueueClosed;

// scheduled -> running -> done or failed. A periodic task goes back from running to scheduled.
// cancelled can follow scheduled, or running if the task is periodic.
enum class TaskState : char { scheduled, running, done, failed, cancelled };

/// What a fixed-rate task does about runs whose time has passed.
enum class Missed : char { catchUp, skip };

struct TaskCancelled : std::runtime_error {
    TaskCancelled() : std::runtime_error("scheduler: the task was cancelled") {}
};

/// Something to call, with a std::stop_token or with nothing.
template <class F>
concept Callable = std::invocable<F&, std::stop_token> || std::invocable<F&>;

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

using enum TaskState;
using std::chrono::nanoseconds, std::chrono::steady_clock;

inline constexpr char const* selfWait = "scheduler: a task cannot wait for itself";

// Refuses a null pointer, an empty std::function and their like.
auto nonEmpty(auto f) {
    if constexpr (std::constructible_from<bool, decltype(f)> && !std::is_empty_v<decltype(f)>)
        if (!static_cast<bool>(f)) throw std::invalid_argument("scheduler: the function is empty");
    if constexpr (requires { f.get_future(); }) detail::nonEmpty(f.valid()); // a packaged_task
    return f;
}

// A task is given a stop token if it takes one.
auto call(std::invocable<std::stop_token> auto&& f, auto& source) { return f(source.get_token()); }
auto call(auto&& f, auto& /*source*/) { return f(); }

// Such a container calls itself copyable all the same.
template <class R>
concept HoldsMoveOnly = !std::copy_constructible<typename R::value_type>;

struct Monitor {
    // It waits an hour at a time, because some standard libraries overflow on a distant deadline.
    bool await(dq::Timeout auto timeout, std::predicate auto holds) {
        auto const end = dq::toDeadline<steady_clock>(timeout);
        std::unique_lock lock(mutex);
        while (!holds() && steady_clock::now() < end)
            changed.wait_until(lock, std::min(end, steady_clock::now() + std::chrono::hours(1)));
        return holds();
    }

    std::mutex mutex;
    std::condition_variable changed;
};

// What a future knows of its task, which may outlive the queue. The atomics change under the mutex.
struct Job : Monitor {
    virtual ~Job() = default;
    virtual bool cancel() = 0;
    virtual nanoseconds delay() const = 0;

    // Whoever makes the change that ends a task is the one to free its captures.
    bool change(TaskState from, TaskState to) {
        std::lock_guard const lock(mutex);
        if (state != from || (isLast && to == scheduled)) return false;
        state.store(to, std::memory_order_release);
        thread = to == running ? std::this_thread::get_id() : std::thread::id();
        changed.notify_all();
        return true;
    }

    std::atomic<TaskState> state = scheduled;
    std::atomic<bool> isLast = false;    // it was cancelled during this run
    std::atomic<std::thread::id> thread; // of the run under way
    std::exception_ptr error;            // the latest
};

// The workers share this with the Scheduler, so that a task can destroy its own scheduler.
template <class Clock>
struct Core : Monitor {
    using TimePoint = Clock::time_point;

    struct TimedJob : Job {
        virtual void call(std::stop_source const& source) = 0;
        virtual void freeCaptures() noexcept = 0;
        nanoseconds delay() const final { return dq::toNanoseconds(due.load() - Clock::now()); }

        bool cancel() final {
            while (!change(scheduled, cancelled)) {
                // The runner of a periodic task does the rest, unless it has just put it back.
                std::lock_guard const lock(mutex);
                if (state != scheduled) return next && state == running && !isLast.exchange(true);
            }
            if (auto const alive = core.lock()) alive->queue.cancel(handle);
            freeCaptures();
            return true;
        }

        std::weak_ptr<Core> core;
        dq::Handle handle;
        std::atomic<TimePoint> due;
        std::function<TimePoint(TimePoint due, TimePoint now)> next; // empty for a one-shot
        std::shared_ptr<TimedJob> nextToFree;
    };

    using Element = dq::Timed<std::shared_ptr<TimedJob>, Clock>;

    // A worker, or a pass of runDue or runFor. They nest on a thread if a task makes such a call.
    struct Runner {
        ~Runner() { innermost = outer; }

        Core const* core;
        TimePoint passEnd = TimePoint::min(); // a worker makes no passes
        dq::BasicLease<Element> lease{};
        std::vector<std::shared_ptr<TimedJob>> putOff{}; // to the end of time, until the pass ends
        Runner* outer = std::exchange(innermost, this);
    };

    // Not null if the caller is one of this scheduler's own tasks.
    Runner* ownRunner(Runner* from = innermost) const {
        return !from || from->core == this ? from : ownRunner(from->outer);
    }

    // Ends the lease, and returns whether the task ran.
    bool run(dq::BasicLease<Element>& lease) noexcept {
        auto const job = lease->value; // outlives the lease, since its result may own the scheduler
        bool const isOurs = job->change(scheduled, running);
        bool const starts = isOurs && !(job->next && queue.isClosed()); // a shutdown skips leases
        bool const repeats = (!starts || attempt(*job)) && job->next;
        if (isOurs && !(repeats && retry(*job, lease))) {
            job->freeCaptures();
            job->change(running, repeats ? cancelled : job->error ? failed : done);
        }
        lease.reset();
        return starts;
    }

    // Calls the task, and returns whether a periodic one may go on.
    bool attempt(TimedJob& job) const {
        try {
            job.call(stop);
            return true;
        } catch (...) {
            job.error = std::current_exception();
        }
        try {
            return onError(job.error);
        } catch (...) {
            return printError(job.error) && printError(std::current_exception());
        }
    }

    bool retry(TimedJob& job, dq::BasicLease<Element>& lease) {
        TimePoint const due = job.due = job.next(job.due, Clock::now());
        std::lock_guard const lock(mutex); // or else a shutdown could slip in, and miss the task
        if (queue.isClosed() || !job.change(running, scheduled)) return false;
        // A missed run goes behind what is already due, so that it starves nobody, but stays in its
        // pass.
        lease.retry(due <= innermost->passEnd ? innermost->passEnd : std::max(due, Clock::now()));
        return true;
    }

    // Makes a pass now and, if `time` is positive, at each due time within it and at its end.
    // Returns the number of runs.
    std::size_t makePasses(nanoseconds time = {}, void (*advance)(nanoseconds) = nullptr) {
        std::size_t runs = 0;
        for (TimePoint limit = Clock::now(), end = dq::deadlineAfter(limit, time);;) {
            auto const next = [&] { return queue.peek().value_or(Element(nullptr, end)).deadline; };
            Runner runner{this, limit};
            while (next() <= limit && (runner.lease = queue.pollLease()))
                if (run(runner.lease)) ++runs;
            limit = std::min(next(), end); // while what is put off is still out of the way
            for (auto const& job : runner.putOff) queue.reschedule(job->handle, job->due.load());
            if (runner.passEnd >= end) return runs;
            if (auto const now = Clock::now(); now < limit) advance(dq::toNanoseconds(limit - now));
        }
    }

    // Allocates nothing. The captures go last, from a list that all callers share: if one owns the
    // scheduler, the destructor frees the rest before it joins a worker that may need them gone.
    std::size_t shutDown(bool cancelsAll) {
        std::unique_lock lock(mutex);
        queue.close();
        std::size_t const count = queue.removeIf([&](Element const& element) {
            auto const& job = element.value;
            if (!(cancelsAll || job->next) || !job->change(scheduled, cancelled)) return false;
            job->nextToFree = std::exchange(toFree, job);
            return true;
        });
        changed.notify_all();
        lock.unlock();
        if (cancelsAll) stop.request_stop();
        while (auto const job = popToFree()) job->freeCaptures();
        return count;
    }

    std::shared_ptr<TimedJob> popToFree() {
        std::lock_guard const lock(mutex);
        return toFree ? std::exchange(toFree, std::move(toFree->nextToFree)) : nullptr;
    }

    dq::DelayQueue<Element> queue;
    ErrorHandler onError;
    std::stop_source stop;
    std::shared_ptr<TimedJob> toFree;
    BOOST_SYMBOL_VISIBLE static inline thread_local Runner* innermost = nullptr;
};

} // namespace detail

/// Copies refer to the same task. Dropping a future cancels nothing.
template <class R>
    requires std::is_void_v<R> || std::move_constructible<R>
class ScheduledFuture {
    using enum TaskState;

public:
    using Result = std::optional<std::conditional_t<std::is_void_v<R>, bool, R>>;

    /// A future with no task. Its members throw std::future_error.
    ScheduledFuture() = default;

    /// For the scheduler. `result` is a part of `job`.
    ScheduledFuture(Result& result, std::shared_ptr<detail::Job> job)
        : job_(std::move(job)), result_(&result) {}

    /// Waits, then returns the result or throws the task's exception or TaskCancelled. A result
    /// that cannot be copied can be had once.
    R get() {
        wait();
        if (state() == cancelled) throw TaskCancelled();
        if (state() == failed) std::rethrow_exception(job_->error);
        if constexpr (!std::is_void_v<R>) {
            if constexpr (std::copy_constructible<R> && !detail::HoldsMoveOnly<R>) return **result_;
            std::lock_guard const lock(job_->mutex); // a copy of this future may ask too
            if (!*result_) throw std::future_error(std::future_errc::future_already_retrieved);
            return *std::exchange(*result_, std::nullopt);
        }
    }

    /// Waits until the task has ended and no run is under way.
    void wait() const { (void)waitFor(std::chrono::hours::max()); }

    [[nodiscard]] bool waitFor(Duration auto timeout) const {
        if (job()->thread == std::this_thread::get_id()) throw std::logic_error(detail::selfWait);
        return job_->await(timeout, [this] { return job_->state > running; });
    }

    /// True if this call is the reason that no further run starts.
    bool cancel() const { return job()->cancel(); }

    /// The time until the next run is due, or since the last one was.
    [[nodiscard]] std::chrono::nanoseconds getDelay() const { return job()->delay(); }

    TaskState state() const { return job()->isLast ? cancelled : job_->state.load(); }

private:
    // A copy, because this future may be among the captures that cancel() frees.
    auto job() const { return job_ ? job_ : throw std::future_error(std::future_errc::no_state); }

    std::shared_ptr<detail::Job> job_;
    Result* result_ = nullptr;
};

template <dq::TimeSource Clock = std::chrono::steady_clock>
class Scheduler {
    using Core = detail::Core<Clock>;
    using TimePoint = Clock::time_point;

public:
    /// With no threads, tasks run only in runDue() and runFor().
    explicit Scheduler(std::size_t threads = 1, ErrorHandler onError = printError) {
        core_->onError = detail::nonEmpty(std::move(onError));
        // The token ends the earlier workers if a later one fails to start.
        while (workers_.size() < threads)
            workers_.emplace_back([core = core_](std::stop_token const& stop) {
                typename Core::Runner runner{core.get()};
                while ((runner.lease = core->queue.takeLease(stop))) core->run(runner.lease);
            });
    }

    /// A handler that returns nothing lets periodic tasks go on.
    template <std::invocable<std::exception_ptr> F>
        requires std::is_void_v<std::invoke_result_t<F&, std::exception_ptr>>
    Scheduler(std::size_t threads, F const& f)
        : Scheduler(threads, [f = detail::nonEmpty(f)](auto&& e) mutable { return f(e), true; }) {}

    Scheduler(Scheduler&&) = delete;

    /// After shutdown() it waits for the one-shots. Otherwise it begins with shutdownNow().
    ~Scheduler() {
        core_->shutDown(!isShutdown() || workers_.empty());
        // If a task has led here, the other workers would wait for its lease for ever.
        for (auto* r = core_->ownRunner(); r; r = core_->ownRunner(r->outer)) r->lease.reset();
        for (std::jthread& worker : workers_)
            worker.get_id() == std::this_thread::get_id() ? worker.detach() : worker.join();
    }

    /// Runs `f` once, and returns a ScheduledFuture of its result.
    auto schedule(Callable auto f, DelayOrDeadline<Clock> auto when) {
        return submit<decltype(detail::call(f, core_->stop))>(std::move(f), when, nullptr);
    }

    /// Run n is due at first + n * period. Runs never overlap.
    auto scheduleAtFixedRate(Callable auto f, DelayOrDeadline<Clock> auto first,
                             Duration auto period, Missed missed = Missed::catchUp) {
        return repeat(std::move(f), first, period, missed);
    }

    /// Each run is due `delay` after the last one ended.
    auto scheduleWithFixedDelay(Callable auto f, DelayOrDeadline<Clock> auto first,
                                Duration auto delay) {
        return repeat(std::move(f), first, delay, std::nullopt);
    }

    // A task or a capture may destroy this scheduler during the next four, so they copy `core_`.

    /// Makes one pass, on this thread, over the tasks that are due. Returns the number of runs.
    std::size_t runDue() { return std::shared_ptr(core_)->makePasses(); }

    /// Advances a manual clock, with a pass at each due time and at the end. Returns the same.
    std::size_t runFor(Duration auto time)
        requires requires { Clock::advance(std::chrono::nanoseconds()); }
    {
        if (!workers_.empty()) throw std::logic_error("scheduler: runFor allows no threads");
        return std::shared_ptr(core_)->makePasses(dq::toNanoseconds(time), Clock::advance);
    }

    /// Refuses new tasks and cancels the periodic ones. One-shots still run on time.
    void shutdown() { std::shared_ptr(core_)->shutDown(false); }

    /// Cancels the waiting tasks, and returns how many. It asks the running ones to stop.
    std::size_t shutdownNow() { return std::shared_ptr(core_)->shutDown(true); }

    /// The tasks that are waiting, not running.
    [[nodiscard]] std::size_t pending() const { return core_->queue.size(); }
    [[nodiscard]] bool isShutdown() const { return core_->queue.isClosed(); }
    [[nodiscard]] bool isTerminated() const { return core_->queue.isDrained(); }

    /// Waits for a moment at which no task is due or running.
    bool awaitIdle(Duration auto timeout) {
        if (core_->ownRunner()) throw std::logic_error(detail::selfWait);
        return core_->queue.awaitIdle(timeout);
    }

    /// Waits until the scheduler is shut down and has nothing left to run.
    [[nodiscard]] bool awaitTermination(Duration auto timeout) {
        if (core_->ownRunner()) throw std::logic_error(detail::selfWait);
        auto const end = dq::toDeadline<std::chrono::steady_clock>(timeout);
        return core_->await(end, [&] { return isShutdown(); }) && core_->queue.awaitFinished(end);
    }

private:
    // A fixed delay has no `missed`.
    ScheduledFuture<void> repeat(auto f, auto first, auto period, std::optional<Missed> missed) {
        auto const step = dq::deadlineAfter(TimePoint(), period).time_since_epoch();
        if (step.count() <= 0) throw std::invalid_argument("scheduler: a period must be positive");
        return submit<void>(std::move(f), first, [step, missed](TimePoint due, TimePoint now) {
            if (missed == Missed::skip && now > due) due += (now - due) / step * step;
            return dq::deadlineAfter(missed ? due : now, step);
        });
    }

    template <class R, class F, class When>
    ScheduledFuture<R> submit(F f, When when, auto next) {
        struct TypedJob final : Core::TimedJob {
            void call(std::stop_source const& stop) override {
                if constexpr (std::is_void_v<R>) detail::call(*callable, stop);
                if constexpr (!std::is_void_v<R>) result.emplace(detail::call(*callable, stop));
            }
            void freeCaptures() noexcept override { callable.reset(); }

            std::optional<F> callable;
            ScheduledFuture<R>::Result result;
        };

        auto job = std::make_shared<TypedJob>();
        job->callable.emplace(detail::nonEmpty(std::move(f)));
        job->core = core_;
        job->next = next;
        // A negative delay counts as none, and a time before the epoch as the epoch.
        if constexpr (Duration<When>) when = std::max(when, When::zero());
        job->due = std::max(dq::toDeadline<Clock>(when), TimePoint());

        // A pass that ran what its own tasks schedule might never end.
        bool const isPutOff = core_->ownRunner() && job->due.load() <= core_->ownRunner()->passEnd;
        if (isPutOff) core_->ownRunner()->putOff.push_back(job);
        job->handle = core_->queue.offer({job, isPutOff ? TimePoint::max() : job->due.load()});
        if (!job->handle) throw QueueClosed();
        return {job->result, std::move(job)};
    }

    std::shared_ptr<Core> core_ = std::make_shared<Core>();
    std::vector<std::jthread> workers_;
};

} // namespace example

#endif
