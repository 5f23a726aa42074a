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
#include <memory>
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

// How an element is made and reached, whether it is held by value or by pointer.
template <class E>
struct Holding {
    using Value = decltype(E::value);
    static E make(Value value, Count deadline) { return {std::move(value), instant(deadline)}; }
    static auto& job(auto& element) { return element; }
};

template <class E>
struct Holding<std::unique_ptr<E>> {
    using Value = decltype(E::value);
    static auto make(Value value, Count deadline) {
        return std::make_unique<E>(Holding<E>::make(std::move(value), deadline));
    }
    static E& job(std::unique_ptr<E> const& element) { return *element; }
};

template <class E>
struct Ours {
    using Value = Holding<E>::Value;

    void put(Value value, Count deadline) {
        queue.put(Holding<E>::make(std::move(value), deadline));
    }

    Value take() {
        auto element = queue.take();
        return std::move(Holding<E>::job(*element).value);
    }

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
template <class T, class E = Own<T>>
class Textbook {
public:
    using Value = T;

    void put(T value, Count deadline) {
        E element = Holding<E>::make(std::move(value), deadline);
        std::unique_lock lock(mutex_);
        bool const first = heap_.empty() || instant(deadline) < top().deadline;
        heap_.push(std::move(element));
        if (!first) return;
        leader_ = nullptr;
        lock.unlock();
        changed_.notify_one();
    }

    T take() {
        std::unique_lock lock(mutex_);
        while (heap_.empty() || top().getDelay() > 0ns) {
            if (heap_.empty() || leader_ != nullptr) {
                changed_.wait(lock);
                continue;
            }
            leader_ = &lock;
            changed_.wait_until(lock, Clock::time_point(top().deadline));
            if (leader_ == &lock) leader_ = nullptr;
        }
        T value = std::move(const_cast<T&>(top().value));
        heap_.pop();
        bool const needsLeader = leader_ == nullptr && !heap_.empty();
        lock.unlock();
        if (needsLeader) changed_.notify_one();
        return value;
    }

    void look() {
        std::lock_guard const lock(mutex_);
        benchmark::DoNotOptimize(top().getDelay());
    }

private:
    struct Later {
        bool operator()(E const& a, E const& b) const {
            return Holding<E>::job(b) < Holding<E>::job(a);
        }
    };

    Own<T> const& top() const { return Holding<E>::job(heap_.top()); }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::priority_queue<E, std::vector<E>, Later> heap_;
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

// Adds `measure(queue)`.
template <class Queue, class Measure>
void addFor(std::string const& workload, char const* peer, Measure measure) {
    add(workload, peer, [measure] {
        Queue queue;
        return measure(queue);
    });
}

// The same for each queue of T.
template <class T = Count, class Measure>
void addForQueues(std::string const& workload, Measure measure) {
    addFor<Ours<Timed<T>>>(workload, "DelayQueue", measure);
    addFor<Ours<Own<T>>>(workload, "DelayQueue, own type", measure);
    addFor<BoostQueue<T>>(workload, "Boost", measure);
    addFor<Textbook<T>>(workload, "Textbook", measure);
}

} // namespace bench

#endif
