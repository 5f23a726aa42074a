// How late deliveries are, and what the waiting costs, with one element due each millisecond.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "queues.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include <atomic>

namespace bench {
namespace {

namespace asio = boost::asio;

class Deliveries {
public:
    static constexpr int count = 400;

    // `offer(deadline)` is called for each element, and `run()` must deliver them all.
    template <class Offer, class Run>
    Figures measure(Offer offer, Run run) {
        Count const first = nowInTicks() + 5'000'000;
        for (Count i = 0; i < count; ++i) offer(first + i * 1'000'000);
        Figures figures = timed(count, run);
        figures["median"] = percentile(lateness_, 0.5);
        figures["p99"] = percentile(lateness_, 0.99);
        return figures;
    }

    void note(Count deadline) { lateness_.at(noted_++) = nowInTicks() - deadline; }

private:
    std::vector<Count> lateness_ = std::vector<Count>(count);
    std::atomic<std::size_t> noted_ = 0;
};

template <class Queue>
Figures inQueue(Queue& queue, int consumers) {
    Deliveries deliveries;
    auto const consume = [&](int /*thread*/) {
        for (int i = 0; i < Deliveries::count / consumers; ++i) deliveries.note(queue.take());
    };
    return deliveries.measure([&](Count deadline) { queue.put(deadline, deadline); },
                              [&] { onThreads(consumers, consume); });
}

// The producer offers elements for much later, as fast as it can.
template <class Queue>
Figures besideBusyProducer(Queue& queue) {
    std::jthread const producer([&](std::stop_token const& stop) {
        Random random;
        Count const later = nowInTicks() + nanoseconds(1h).count();
        while (!stop.stop_requested()) queue.put(0, later + random.below(1'000'000'000));
    });
    return inQueue(queue, 1);
}

Figures inAsio(int threads) {
    Deliveries deliveries;
    asio::io_context context(threads);
    std::vector<asio::steady_timer> timers;
    timers.reserve(Deliveries::count);
    auto const offer = [&](Count deadline) {
        timers.emplace_back(context, instant(deadline));
        timers.back().async_wait([&, deadline](auto const&) { deliveries.note(deadline); });
    };
    return deliveries.measure(offer, [&] { onThreads(threads, [&](int) { context.run(); }); });
}

Figures inAsyncTake() {
    Deliveries deliveries;
    asio::io_context context(1);
    Ours<Timed<Count>> ours;
    auto const run = [&] {
        ours.queue.close();
        takeAllAsync(context.get_executor(), ours.queue,
                     [&](Count deadline) { deliveries.note(deadline); });
        context.run();
    };
    return deliveries.measure([&](Count deadline) { ours.put(deadline, deadline); }, run);
}

void addLateness() {
    add("lateness 1", "asyncTake", inAsyncTake);
    for (int const consumers : {1, 16}) {
        std::string const workload = "lateness " + std::to_string(consumers);
        addForQueues(workload, [=](auto& queue) { return inQueue(queue, consumers); });
        add(workload, "Asio", [=] { return inAsio(consumers); });
    }
    add("lateness 1", "DelayQueue, spin", [] {
        Ours<Timed<Count>> spinning{DelayQueue<Timed<Count>>({.spin = 20us})};
        return inQueue(spinning, 1);
    });
    addForQueues("busy", [](auto& queue) { return besideBusyProducer(queue); });
}

Workloads const workloads(addLateness);

} // namespace
} // namespace bench
