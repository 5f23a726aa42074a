// DelayQueue and the blocking C++ peers, behind one interface: put(value, deadline) and take().
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_BENCHMARK_QUEUES_HPP
#define BOOST_DELAY_QUEUE_BENCHMARK_QUEUES_HPP

#include "harness.hpp"

#include <boost/delay_queue.hpp>
#include <boost/delay_queue/asio.hpp>
#include <boost/thread/concurrent_queues/sync_timed_queue.hpp>

#include <condition_variable>
#include <mutex>
#include <queue>

namespace bench {

using boost::delay_queue::DelayQueue;
using boost::delay_queue::Timed;

// A user's own Delayed type.
template <class T>
struct Own {
    [[nodiscard]] nanoseconds getDelay() const { return deadline - Clock::now(); }
    bool operator<(Own const& other) const { return deadline < other.deadline; }

    T value;
    Clock::time_point deadline;
};

template <class E>
struct Ours {
    using Value = decltype(E::value);

    void put(Value value, Count deadline) { queue.put(E{std::move(value), instant(deadline)}); }
    Value take() { return std::move(queue.take()->value); }
    void look() { benchmark::DoNotOptimize(queue.nextDelay()); }

    DelayQueue<E> queue;
};

template <class T>
class BoostQueue {
public:
    using Value = T;

    void put(T value, Count deadline) {
        using boost::chrono::steady_clock;
        queue_.push(std::move(value), steady_clock::time_point(steady_clock::duration(deadline)));
    }

    T take() { return queue_.pull(); }
    void look() { benchmark::DoNotOptimize(queue_.empty()); }

private:
    boost::concurrent::sync_timed_queue<T> queue_;
};

// What most people write: std::mutex, std::priority_queue, and a leader that watches the time.
template <class T>
class Textbook {
public:
    using Value = T;

    void put(T value, Count deadline) {
        std::unique_lock lock(mutex_);
        bool const first = heap_.empty() || instant(deadline) < heap_.top().deadline;
        heap_.push({std::move(value), instant(deadline)});
        if (!first) return;
        leader_ = nullptr;
        lock.unlock();
        changed_.notify_one();
    }

    T take() {
        std::unique_lock lock(mutex_);
        while (heap_.empty() || heap_.top().getDelay() > 0ns) {
            if (heap_.empty() || leader_ != nullptr) {
                changed_.wait(lock);
                continue;
            }
            leader_ = &lock;
            changed_.wait_until(lock, Clock::time_point(heap_.top().deadline));
            if (leader_ == &lock) leader_ = nullptr;
        }
        T value = std::move(const_cast<T&>(heap_.top().value));
        heap_.pop();
        bool const needsLeader = leader_ == nullptr && !heap_.empty();
        lock.unlock();
        if (needsLeader) changed_.notify_one();
        return value;
    }

    void look() {
        std::lock_guard const lock(mutex_);
        benchmark::DoNotOptimize(heap_.top().getDelay());
    }

private:
    struct Later {
        bool operator()(Own<T> const& a, Own<T> const& b) const { return b < a; }
    };

    std::mutex mutex_;
    std::condition_variable changed_;
    std::priority_queue<Own<T>, std::vector<Own<T>>, Later> heap_;
    void const* leader_ = nullptr;
};

// Hands each element to `use`, on an event loop, until the queue is drained.
template <class Executor, class Use>
struct AsyncTaker {
    void start() { asyncTake(executor, *queue, *this); }

    void operator()(boost::system::error_code /*error*/, std::optional<Timed<Count>> element) {
        if (!element) return;
        use(element->value);
        start();
    }

    Executor executor;
    DelayQueue<Timed<Count>>* queue;
    Use use;
};

template <class Executor, class Use>
void takeAllAsync(Executor executor, DelayQueue<Timed<Count>>& queue, Use use) {
    AsyncTaker<Executor, Use>{std::move(executor), &queue, use}.start();
}

// Adds `measure(queue)` for each queue of T.
template <class T = Count, class Measure>
void addForQueues(std::string const& workload, Measure measure) {
    auto const addOne = [&]<class Queue>(char const* peer, Queue* /*type*/) {
        add(workload, peer, [measure] {
            Queue queue;
            return measure(queue);
        });
    };
    addOne("DelayQueue", static_cast<Ours<Timed<T>>*>(nullptr));
    addOne("DelayQueue, own type", static_cast<Ours<Own<T>>*>(nullptr));
    addOne("Boost", static_cast<BoostQueue<T>*>(nullptr));
    addOne("Textbook", static_cast<Textbook<T>*>(nullptr));
}

} // namespace bench

#endif
