// The cost of every public call, for each kind of element, at a steady size. A call that adds or
// removes is timed together with the one that undoes it.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "queues.hpp"

#include <boost/thread/thread_only.hpp>

#include <memory>

namespace bench {
namespace {

using boost::delay_queue::Handle;

template <class E>
class Calls {
public:
    explicit Calls(Count size)
        : size_(size), queue_({.capacity = static_cast<std::size_t>(size)}) {}

    Figures measure() {
        for (Count i = 0; i < size_; ++i) handles_.push_back(queue_.offer(make(0)));
        byHandle();
        delivery();
        wholeQueue();
        backPressure();
        return figures_;
    }

private:
    static constexpr Count steps = 500'000;
    static constexpr bool isPointer = !requires(E e) { e.deadline; };

    static Clock::time_point& deadlineOf(E& element) {
        if constexpr (isPointer)
            return element->deadline;
        else
            return element.deadline;
    }

    Clock::time_point later(Clock::time_point after) {
        return after + nanoseconds(random_.below(size_ * 100));
    }

    E make(Count after) {
        if constexpr (isPointer)
            return std::make_shared<Own<Count>>(Own<Count>{0, later(instant(after))});
        else
            return E{0, later(instant(after))};
    }

    E&& postponed(E&& element) {
        deadlineOf(element) = later(deadlineOf(element));
        return std::move(element);
    }

    // `step` deals with `batch` elements.
    template <class Step>
    void time(char const* name, Step step, Count batch = 1) {
        Count const repeats = std::max<Count>(1, steps / batch);
        figures_[std::string("call ") + name] = timed(repeats * batch, [&] {
            for (Count i = 0; i < repeats; ++i) step();
        })["ns"];
    }

    void byHandle() {
        auto const any = [&]() -> Handle& {
            return handles_[static_cast<std::size_t>(random_.below(size_))];
        };
        time("contains(Handle)", [&] { benchmark::DoNotOptimize(queue_.contains(any())); });
        time("remove(Handle) + offer", [&] {
            Handle& handle = any();
            handle = queue_.offer(postponed(*queue_.remove(handle)));
        });
        time("cancel + offer", [&] {
            Handle& handle = any();
            queue_.cancel(handle);
            handle = queue_.offer(make(0));
        });
        time("update", [&] { queue_.update(any(), [&](E& e) { deadlineOf(e) = later({}); }); });
        if constexpr (std::is_same_v<E, Timed<Count>>)
            time("reschedule", [&] { queue_.reschedule(any(), later({})); });
    }

    void delivery() {
        auto const takeAndPut = [&] { queue_.put(postponed(*queue_.take())); };
        time("take + put", takeAndPut);
        boost::thread([&] { time("take + put, on a boost::thread", takeAndPut); }).join();
        std::stop_token const stop = std::stop_source().get_token();
        time("take + put, with a stop token",
             [&] { queue_.put(postponed(*queue_.take(stop)), stop); });
        time("poll + offer", [&] { queue_.put(postponed(*queue_.poll())); });
        time("poll(1s) + offerWithin",
             [&] { (void)queue_.offerWithin(postponed(*queue_.poll(1s)), 1s); });
        time("takeLease + retry", [&] {
            auto lease = queue_.takeLease();
            deadlineOf(*lease) = later(deadlineOf(*lease));
            lease.retry();
        });
        time("pollLease + reset + offer", [&] {
            Count const after = deadlineOf(*queue_.pollLease()).time_since_epoch().count();
            queue_.put(make(after));
        });
        time("drainTo + offerAll", [&] { queue_.drainTo(out_, 10), offerAllBack(); }, 10);
        time("peek", [&] { benchmark::DoNotOptimize(queue_.peek()); });
        time("nextDelay", [&] { benchmark::DoNotOptimize(queue_.nextDelay()); });
        time("stats", [&] { benchmark::DoNotOptimize(queue_.stats()); });
        time("awaitIdle(0s)", [&] { benchmark::DoNotOptimize(queue_.awaitIdle(0s)); });
        time("size", [&] { benchmark::DoNotOptimize(queue_.size()); });
    }

    // These are per element in the queue.
    void wholeQueue() {
        auto const refill = [&] {
            while (queue_.offer(make(0))) {}
        };
        time(
            "forEach", [&] { queue_.forEach([](E const& e) { benchmark::DoNotOptimize(&e); }); },
            size_);
        time("removeAllTo + offerAll", [&] { queue_.removeAllTo(out_), offerAllBack(); }, size_);
        auto const half = [&](E const& /*element*/) { return random_.below(2) == 0; };
        time("removeIf(half) + offer", [&] { queue_.removeIf(half), refill(); }, size_);
        time("clear + offer", [&] { queue_.clear(), refill(); }, size_);
    }

    void backPressure() {
        figures_["call put + take, 2 threads, full"] = timed(steps / 4, [&] {
            onThreads(2, [&](int thread) {
                for (Count i = 0; i < steps / 4; ++i) {
                    if (thread == 0)
                        queue_.put(make(i * 100));
                    else
                        benchmark::DoNotOptimize(queue_.take());
                }
            });
        })["ns"];
    }

    void offerAllBack() {
        for (E& element : out_) deadlineOf(element) = later(deadlineOf(element));
        benchmark::DoNotOptimize(queue_.offerAll(std::move(out_)));
        out_.clear();
    }

    Count size_;
    DelayQueue<E> queue_;
    std::vector<Handle> handles_;
    std::vector<E> out_;
    Random random_;
    Figures figures_;
};

void addCalls() {
    for (Count const size : {10, 10'000, 10'000'000}) {
        std::string const workload = "calls " + std::to_string(size);
        add(workload, "Timed", [=] { return Calls<Timed<Count>>(size).measure(); });
        add(workload, "own type", [=] { return Calls<Own<Count>>(size).measure(); });
        add(workload, "shared_ptr",
            [=] { return Calls<std::shared_ptr<Own<Count>>>(size).measure(); });
    }
}

Workloads const workloads(addCalls);

} // namespace
} // namespace bench
