// An event loop for the explorer: a real execution context with a virtual scheduler, strands and
// timers, on which the real asynchronous operations run.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_LOOP_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_LOOP_HPP

#include "sync.hpp"

#include <boost/delay_queue/asio.hpp>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <vector>

namespace test {

class VirtualLoop : public boost::asio::execution_context {
public:
    using Task = std::function<void()>;

    struct Strand {
        bool isBusy = false;
        std::deque<Task> waiting;
    };

    class Executor;
    class Timer;

    VirtualLoop() = default;
    VirtualLoop(VirtualLoop const&) = delete;
    VirtualLoop& operator=(VirtualLoop const&) = delete;
    ~VirtualLoop() { end(), destroy(); }

    Executor executor();
    Executor newStrand();

    // Runs until it is out of work, or until `stop`. Several threads may.
    void run(Instant stop = never) {
        World& world = *World::current;
        while (world.now() < stop && hasWork()) {
            for (auto const& [timer, wait] : std::map(waits_)) {
                if (wait.first <= world.now()) finishWait(timer);
            }
            if (ready_.empty()) {
                sleepers_[world.self()] = stop;
                world.sleepUntil((std::min)(stop, nextExpiry()), hasNews_);
                sleepers_.erase(world.self());
            } else {
                runFirst(ready_);
            }
        }
    }

    // What destroying it does to its handlers.
    void end() {
        if (hasEnded_) return;
        shutdown();
        hasEnded_ = true;
        waits_.clear();
        std::exchange(ready_, {}).clear();
        for (Strand& strand : strands_) std::exchange(strand.waiting, {}).clear();
    }

    int timerFailures = 0; // how many waits may throw, at the explorer's choice

private:
    [[nodiscard]] bool hasWork() const { return work_ > 0 || !ready_.empty() || !waits_.empty(); }

    [[nodiscard]] Instant nextExpiry() const {
        Instant next = never;
        for (auto const& [timer, wait] : waits_) next = (std::min)(next, wait.first);
        return next;
    }

    void tellSleepers() {
        hasNews_ = !ready_.empty() || !hasWork();
        for (auto const& [thread, stop] : sleepers_) thread->alarm = (std::min)(stop, nextExpiry());
    }

    void push(Task task) { ready_.push_back(std::move(task)), tellSleepers(); }

    void finishWait(Timer const* timer) {
        if (auto wait = waits_.extract(timer)) push(std::move(wait.mapped().second));
    }

    void runFirst(std::deque<Task>& tasks) {
        Task const task = std::move(tasks.front());
        tasks.pop_front();
        ++work_, tellSleepers();
        task();
        --work_, tellSleepers();
    }

    void drain(Strand& strand) {
        runFirst(strand.waiting);
        strand.isBusy = !strand.waiting.empty();
        if (strand.isBusy) push([this, &strand] { drain(strand); });
    }

    void submit(Strand* strand, Task task, bool mayRunNow) {
        if (strand != nullptr) {
            strand->waiting.push_back(std::move(task));
            if (std::exchange(strand->isBusy, true)) return;
            task = [this, strand] { drain(*strand); };
        }
        mayRunNow ? task() : push(std::move(task));
    }

    int work_ = 0;
    bool hasNews_ = false;
    bool hasEnded_ = false;
    std::deque<Task> ready_;
    std::deque<Strand> strands_;
    std::map<Timer const*, std::pair<Instant, Task>> waits_;
    std::map<World::Thread*, Instant> sleepers_;
};

class VirtualLoop::Executor {
public:
    Executor(VirtualLoop& loop, Strand* strand) noexcept : loop_(&loop), strand_(strand) {}

    [[nodiscard]] VirtualLoop& context() const noexcept { return *loop_; }
    void on_work_started() const noexcept { ++loop_->work_; }
    void on_work_finished() const noexcept { --loop_->work_, loop_->tellSleepers(); }
    bool operator==(Executor const&) const = default;

    template <class F, class Allocator>
    void dispatch(F f, Allocator const& /*allocator*/) const {
        loop_->submit(strand_, copyable(std::move(f)), true);
    }

    template <class F, class Allocator>
    void post(F f, Allocator const& /*allocator*/) const {
        loop_->submit(strand_, copyable(std::move(f)), false);
    }

    template <class F, class Allocator>
    void defer(F f, Allocator const& allocator) const {
        post(std::move(f), allocator);
    }

private:
    template <class F>
    static Task copyable(F f) {
        return [shared = std::make_shared<F>(std::move(f))] { (*shared)(); };
    }

    VirtualLoop* loop_;
    Strand* strand_;
};

inline VirtualLoop::Executor VirtualLoop::executor() { return {*this, nullptr}; }
inline VirtualLoop::Executor VirtualLoop::newStrand() { return {*this, &strands_.emplace_back()}; }

class VirtualLoop::Timer {
public:
    explicit Timer(boost::delay_queue::detail::AnyThreadOf executor)
        : loop_(static_cast<VirtualLoop&>(*executor.context)) {}

    void cancel() { check(), loop_.finishWait(this); }
    void expires_at(Instant time) { cancel(), expiry_ = time; }

    template <class Handler>
    void async_wait(Handler handler) {
        if (loop_.timerFailures > 0 && World::current->choose(2) == 1) {
            --loop_.timerFailures;
            throw std::bad_alloc();
        }
        loop_.waits_[this] = {expiry_, [handler] { handler({}); }};
        loop_.tellSleepers();
    }

private:
    void check() const {
        World::current->expect(!loop_.hasEnded_, "a timer is used after its context has ended");
    }

    VirtualLoop& loop_;
    Instant expiry_;
};

} // namespace test

template <>
struct boost::delay_queue::detail::TimerFor<test::ExplorerSync> {
    using type = test::VirtualLoop::Timer;
};

#endif
