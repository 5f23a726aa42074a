// Uses every member as a strict project would: after Qt, and with no exceptions and no RTTI. The
// matrix puts Qt's own headers first; otherwise its macros are imitated.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef QT_VERSION
#define slots
#define signals public
#define emit
#define foreach(...) for (__VA_ARGS__)
#define forever for (;;)
#endif

#include <boost/delay_queue.hpp>
#include <boost/delay_queue/asio.hpp>
#include <boost/delay_queue/keyed.hpp>

#include <boost/asio/io_context.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <print>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

using namespace boost::delay_queue;
using namespace std::chrono_literals;

namespace {

bool expectsClosed = false;

void check(bool holds, char const* what) {
    if (holds) return;
    std::println(stderr, "failed: {}", what);
    std::abort();
}

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__)

struct Own {
    std::chrono::system_clock::time_point due;

    [[nodiscard]] auto getDelay() const { return due - std::chrono::system_clock::now(); }
    auto operator<=>(Own const&) const = default;
};

template <class E>
void useEveryMember(E const& due) {
    DelayQueue<E> queue({.capacity = 8});
    queue.reserve(8);
    CHECK(queue.offerAll(std::vector(5, due)) == 5);
    Handle const first = queue.offer(due);
    Handle const second = queue.offerWithin(due, 1s);
    Handle const third = queue.put(due);
    CHECK(!queue.offerWithin(due, 1ms) && queue.remainingCapacity() == 0);
    CHECK(queue.peek() == due && queue.nextDelay() && queue.stats().queued == queue.size());
    CHECK(queue.contains(first) && queue.update(first, [](E& /*element*/) {}));
    CHECK(queue.remove(second) && queue.cancel(third));
    CHECK(queue.contains(due) && queue.remove(due));
    queue.forEach([&](E const& element) { CHECK(element == due); });
    CHECK(queue.removeIf([](E const& /*element*/) { return false; }) == 0);
    CHECK(queue.take() && queue.poll() && queue.poll(1s));

    auto lease = queue.takeLease();
    CHECK(!lease.isCancelled() && lease.retry() && queue.pollLease());
    std::vector<E> rest;
    CHECK(queue.drainTo(rest) == 1 && queue.removeAllTo(rest) == 0 && !queue.pollLease(1ms));
    CHECK(queue.awaitIdle(1s) && queue.awaitFinished(1s));
    queue.clear();
    queue.shrinkToFit();
    queue.halt();
    CHECK(queue.isClosed() && queue.isHalted() && queue.isDrained());
}

void useKeys() {
    using Queue = KeyedDelayQueue<int, std::string>;
    Queue queue;
    CHECK(queue.offer(1, "first", 0s) == Queue::Offered::added && queue.takeLease().retry(1h));
    CHECK(queue.offer(2, "second", 1h) == Queue::Offered::added && queue.cancel(2));
    std::vector<Timed<std::pair<int, std::string>>> rest;
    CHECK(queue.contains(1) && queue.removeAllTo(rest) == 1);
}

void useAnEventLoop() {
    DelayQueue<Timed<int>> queue;
    boost::asio::io_context loop;
    int succeeded = 0;
    auto const count = [&](auto error, auto result, auto... /*refused*/) {
        succeeded += !error && result ? 1 : 0;
    };
    asyncTake(loop.get_executor(), queue, count);
    asyncTakeLease(loop.get_executor(), queue, count);
    asyncPut(loop.get_executor(), queue, Timed(1, 1ms), count);
    queue.put({2, 1ms});
    loop.run();
    CHECK(succeeded == 3);
}

} // namespace

#ifdef BOOST_NO_EXCEPTIONS

void boost::throw_exception(std::exception const& error) {
    check(expectsClosed && std::string_view(error.what()).ends_with("closed"), error.what());
    std::_Exit(EXIT_SUCCESS);
}

void boost::throw_exception(std::exception const& error, boost::source_location const& /*where*/) {
    boost::throw_exception(error);
}

#endif

int main() {
    useEveryMember(Timed<std::string>("due", 0s));
    useEveryMember(std::make_shared<Own>());
    useKeys();
    useAnEventLoop();

    DelayQueue<Timed<int, ManualClock>> queue;
    CHECK(queue.reschedule(queue.put({1, 1h}), 1.5s));
    ManualClock::advance(2s);
    CHECK(queue.takeLease().retry(1s));

    queue.close();
    expectsClosed = true;
    queue.put({2, 0s});
    check(false, "the error reached boost::throw_exception");
}
