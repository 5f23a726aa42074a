// Runs a scenario's threads as fibers on a virtual clock, under every schedule up to a bound.
//
// A schedule is the list of choices made at the points where a thread locks, unlocks or sleeps.
// Letting a thread go on, or picking the next when it cannot, is free. Preempting it, letting time
// pass while it could run, and a spurious wake-up each use up one unit of the bound.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_EXPLORER_EXPLORER_HPP
#define BOOST_DELAY_QUEUE_TEST_EXPLORER_EXPLORER_HPP

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <boost/delay_queue/detail/wait/alarm.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace test {

using boost::delay_queue::detail::Instant;
using boost::delay_queue::detail::never;

struct Violation : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Enumerates lists of choices, depth first.
class Choices {
public:
    explicit Choices(std::string const& replay = "") {
        std::istringstream numbers(replay);
        for (std::size_t taken = 0; numbers >> taken;) path_.push_back({taken, 0});
    }

    std::size_t choose(std::size_t options) {
        if (options == 1) return 0;
        if (depth_ == path_.size()) path_.push_back({0, options});
        if (path_[depth_].taken >= options)
            throw Violation("the schedule does not fit the scenario");
        return path_[depth_++].taken;
    }

    bool advance() {
        depth_ = 0;
        while (!path_.empty() && ++path_.back().taken >= path_.back().options) path_.pop_back();
        return !path_.empty();
    }

    [[nodiscard]] std::string text() const {
        std::string text;
        for (Choice const& choice : path_) text += std::to_string(choice.taken) + " ";
        return text;
    }

private:
    struct Choice {
        std::size_t taken;
        std::size_t options;
    };

    std::vector<Choice> path_;
    std::size_t depth_ = 0;
};

// One run of a scenario under one schedule.
class World {
public:
    struct Thread {
        std::function<void()> body;
        std::function<bool()> canRun = [] { return true; };
        bool asleep = false;
        bool interrupted = false;
        bool finished = false;
        Instant alarm = never;
        boost::context::fiber fiber{};
        boost::context::fiber back{};
    };

    static inline World* current = nullptr;

    World(Choices& choices, int bound) : choices_(choices), bound_(bound) { current = this; }

    [[nodiscard]] Instant now() const { return now_; }
    Thread* self() { return running_; } // null outside the scenario's threads

    std::size_t choose(std::size_t options) { return choices_.choose(options); }

    // For the condition of a thread that has paused.
    [[nodiscard]] bool areOthersAsleep() const {
        auto const isAwake = [](Thread const& thread) {
            return !thread.finished && !thread.asleep;
        };
        return std::ranges::count_if(threads_, isAwake) == 1;
    }

    Thread& spawn(std::function<void()> body) {
        threads_.push_back({std::move(body)});
        return threads_.back();
    }

    // Inside a thread nothing may throw, so a fault is reported once the thread has paused.
    void expect(bool holds, char const* fault) {
        if (!holds && fault_ == nullptr) fault_ = fault;
    }

    // A point at which the schedule may switch threads.
    void pauseUntil(std::function<bool()> canRun) {
        if (running_ == nullptr) return;
        Thread& thread = *running_;
        thread.canRun = std::move(canRun);
        thread.back = std::move(thread.back).resume();
    }

    void sleepUntil(Instant alarm, bool const& woken) {
        Thread& thread = *running_;
        thread.asleep = true;
        thread.alarm = alarm;
        pauseUntil([&] { return woken || thread.interrupted || now_ >= thread.alarm; });
        thread.asleep = false;
        thread.alarm = never;
    }

    // `atRest(until)` is called whenever no thread can run before `until`.
    void run(std::function<void(Instant)> const& atRest) {
        Thread* last = nullptr;
        for (int step = 0; !std::ranges::all_of(threads_, &Thread::finished); ++step) {
            expect(step < 1000, "livelock");
            if (fault_ != nullptr) throw Violation(fault_);
            last = takeStep(last, atRest);
        }
        if (fault_ != nullptr) throw Violation(fault_);
    }

private:
    Thread* takeStep(Thread* last, std::function<void(Instant)> const& atRest) {
        std::vector<Thread*> ready;
        std::vector<Thread*> sleeping;
        Instant next = never;
        for (Thread& thread : threads_) {
            if (thread.finished) continue;
            if (thread.canRun()) {
                ready.push_back(&thread);
            } else if (thread.asleep) {
                sleeping.push_back(&thread);
                next = std::min(next, thread.alarm);
            }
        }
        if (ready.empty()) {
            atRest(next);
            expect(next != never, "deadlock");
            now_ = next;
            return nullptr;
        }

        // The free options come first. A null option lets time pass.
        std::vector<Thread*> options = ready;
        std::size_t free = options.size();
        if (auto const found = std::ranges::find(options, last); found != options.end()) {
            std::iter_swap(options.begin(), found);
            free = 1;
        }
        options.insert(options.end(), sleeping.begin(), sleeping.end());
        if (next != never) options.push_back(nullptr);

        std::size_t const choice = choices_.choose(bound_ > 0 ? options.size() : free);
        if (choice >= free) --bound_;
        if (options[choice] == nullptr) return now_ = next, last;
        resume(*options[choice]);
        return options[choice];
    }

    void resume(Thread& thread) {
        if (!thread.fiber) {
            thread.fiber = {std::allocator_arg, Stacks(stacks),
                            [&thread](boost::context::fiber&& back) {
                                thread.back = std::move(back);
                                thread.body();
                                thread.finished = true;
                                return std::move(thread.back);
                            }};
        }
        running_ = &thread;
        thread.fiber = std::move(thread.fiber).resume();
        running_ = nullptr;
    }

    using Stacks = boost::context::pooled_fixedsize_stack;
    static inline Stacks const stacks; // copies share its pool

    Choices& choices_;
    int bound_;
    Instant now_{std::chrono::hours(1)};
    std::deque<Thread> threads_;
    Thread* running_ = nullptr;
    char const* fault_ = nullptr;
};

} // namespace test

#endif
