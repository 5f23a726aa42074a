// Running calls on other threads. Boost.Test's assertions stay on the main one.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_TEST_SUPPORT_THREADS_HPP
#define BOOST_DELAY_QUEUE_TEST_SUPPORT_THREADS_HPP

#include "common.hpp"

#include <boost/thread/thread_only.hpp>

#include <boost/thread/latch.hpp> // in 1.74 it lacks an include, so it comes second

#include <algorithm>
#include <future>
#include <iostream>
#include <thread>
#include <type_traits>
#include <utility>

namespace test {

// A hang cannot be unwound, so it ends the program.
template <class Condition>
void waitUntil(Condition holds) {
    for (auto const end = Steady::now() + patience; !holds(); std::this_thread::sleep_for(100us)) {
        if (Steady::now() < end) continue;
        std::cerr << "hang in " << boost::unit_test::framework::current_test_case().p_name << '\n';
        std::_Exit(EXIT_FAILURE);
    }
}

// One call on a boost::thread of its own.
template <class Result>
class Call {
public:
    template <std::invocable F>
    explicit Call(F f) {
        std::packaged_task<Result()> task(std::move(f));
        result_ = task.get_future();
        thread_ = boost::thread(std::move(task));
    }

    Call(Call&&) noexcept = default;
    Call(Call const&) = delete;
    Call& operator=(Call&&) = delete;
    Call& operator=(Call const&) = delete;

    ~Call() { join(); }

    [[nodiscard]] bool hasReturned() const {
        return result_.wait_for(0s) == std::future_status::ready;
    }

    Result get() {
        join();
        return result_.get();
    }

    boost::thread& thread() { return thread_; }

private:
    void join() {
        if (!thread_.joinable()) return;
        waitUntil([this] { return hasReturned(); });
        thread_.join();
    }

    std::future<Result> result_;
    boost::thread thread_;
};

template <class F>
Call(F) -> Call<std::invoke_result_t<F&>>;

template <class Queue>
auto lock(Queue& queue) {
    auto& core = detail::CoreAccess::core(queue);
    return typename std::remove_reference_t<decltype(core)>::Transaction(core);
}

template <class Queue>
bool hasWaiters(Queue& queue) {
    auto const transaction = lock(queue);
    return !std::ranges::all_of(transaction->waitLists, &detail::WaitList::empty);
}

// Starts a call, and returns once some call is waiting in the queue. The first to be started this
// way is certain to lead. A later one is likely to be following by then; no result depends on it.
template <class Queue, class F>
auto blocked(Queue& queue, F f) {
    Call call(std::move(f));
    if (hasWaiters(queue)) std::this_thread::sleep_for(2ms);
    waitUntil([&] { return hasWaiters(queue) || call.hasReturned(); });
    return call;
}

template <class Queue>
Call<int> blockedTake(Queue& queue) {
    return blocked(queue, [&queue] { return valueOf(queue.take()); });
}

} // namespace test

#endif
