// A webhook sender on one event loop. A coroutine reads hooks into a bounded queue, and waits while
// that is full. Others send them, and retry with backoff. SIGINT or SIGTERM stops it, and every
// hook that was read is then sent, given up on, or saved for the next run.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <chrono>
#include <csignal>
#include <exception>
#include <print>
#include <stdexcept>
#include <vector>

#ifdef BOOST_ASIO_HAS_CO_AWAIT

using namespace std::chrono_literals;
using namespace boost::delay_queue;
namespace asio = boost::asio;

struct Hook {
    int id;
    int failures = 0;
};

using Queue = DelayQueue<Timed<Hook>>;

struct Ledger {
    std::size_t read = 0;
    std::size_t sent = 0;
    std::vector<Hook> givenUp;
    std::vector<Timed<Hook>> saved;
};

// In the place of an HTTP request. Every third fails at first, and every tenth always.
asio::awaitable<void> send(Hook hook) {
    asio::steady_timer network(co_await asio::this_coro::executor, 1ms);
    co_await network.async_wait(asio::use_awaitable);
    if (hook.id % 10 == 0 || (hook.id % 3 == 0 && hook.failures == 0))
        throw std::runtime_error("503 Service Unavailable");
}

asio::awaitable<void> produce(Queue& queue, Ledger& ledger) {
    for (int id = 1;; ++id) {
        Timed<Hook> const hook({id}, 0s);
        ++ledger.read;
        auto const [handle, refused] = co_await asyncPut(queue, hook, asio::use_awaitable);
        if (refused) co_return ledger.saved.push_back(*refused);
        if (id == 100) std::raise(SIGTERM); // in the place of an operator
    }
}

// tag::consume[]
asio::awaitable<void> consume(Queue& queue, Ledger& ledger) {
    while (auto lease = co_await asyncTakeLease(queue, asio::use_awaitable)) {
        Hook& hook = lease->value;
        try {
            co_await send(hook);
            ++ledger.sent;
        } catch (std::exception const&) {
            if (++hook.failures < 3)
                lease.retry(2ms * (1 << hook.failures)); // even if the queue is full or halted
            else
                ledger.givenUp.push_back(hook);
        }
    }
}
// end::consume[]

int main() {
    Ledger ledger;
    Queue queue({.capacity = 8});
    asio::io_context context; // ends before the queue, since its coroutines may hold leases

    asio::signal_set stop(context, SIGINT, SIGTERM);
    stop.async_wait([&](boost::system::error_code, int) { queue.halt(); });

    auto const rethrow = [](std::exception_ptr const& error) {
        if (error) std::rethrow_exception(error);
    };
    asio::co_spawn(context, produce(queue, ledger), rethrow);
    for (int i = 0; i < 4; ++i) asio::co_spawn(context, consume(queue, ledger), rethrow);
    context.run(); // until the requests in flight have ended
    queue.removeAllTo(ledger.saved);

    std::println("{} hooks read: {} sent, {} given up on, {} saved", ledger.read, ledger.sent,
                 ledger.givenUp.size(), ledger.saved.size());
    return ledger.read == ledger.sent + ledger.givenUp.size() + ledger.saved.size() ? 0 : 1;
}

#else

int main() { std::println("Skipped: this Asio has no coroutines on this compiler."); }

#endif
