// A running service: deadlines lie ahead and come at a steady rate, and what counts is the CPU time
// that serving them takes, and how late they are.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "queues.hpp"
#include "ring.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include <sys/prctl.h>

#include <atomic>

namespace bench {
namespace {

namespace asio = boost::asio;

// Every 10 ms comes a batch of deadlines, scattered at random over 20 to 30 ms ahead.
class Service {
public:
    static constexpr Count period = 10'000'000;
    static constexpr Count batches = 40;

    explicit Service(Count rate) : batchSize_(rate / 100) {}

    [[nodiscard]] Count count() const { return batches * batchSize_; }
    [[nodiscard]] Count timeOf(Count batch) const { return start_ + batch * period; }

    template <class Offer>
    void offerBatch(Count batch, Offer offer) {
        for (Count i = 0; i < batchSize_; ++i) offer(timeOf(batch + 2) + random_.below(period));
    }

    void note(Count deadline) { lateness_[noted_++] = nowInTicks() - deadline; }

    template <class Run>
    Figures measure(Run run) {
        start_ = nowInTicks();
        Figures figures = timed(count(), run);
        figures["median"] = percentile(lateness_, 0.5);
        figures["p99"] = percentile(lateness_, 0.99);
        return figures;
    }

private:
    Count batchSize_;
    Count start_ = 0;
    Random random_;
    std::vector<Count> lateness_ = std::vector<Count>(static_cast<std::size_t>(count()));
    std::atomic<std::size_t> noted_ = 0;
};

// A slack of 0 is the system's default.
template <class Queue>
Figures onThreadsAt(Queue& queue, Count rate, int consumers, nanoseconds slack) {
    constexpr Count theEnd = -1;
    Service service(rate);
    auto const produce = [&] {
        for (Count batch = 0; batch < Service::batches; ++batch) {
            std::this_thread::sleep_until(instant(service.timeOf(batch)));
            service.offerBatch(batch, [&](Count deadline) { queue.put(deadline, deadline); });
        }
        for (int i = 0; i < consumers; ++i) queue.put(theEnd, service.timeOf(Service::batches + 2));
    };
    auto const consume = [&] {
        prctl(PR_SET_TIMERSLACK, slack.count(), 0, 0, 0);
        for (Count deadline = 0; (deadline = queue.take()) != theEnd;) service.note(deadline);
    };
    return service.measure([&] {
        onThreads(consumers + 1, [&](int thread) { thread == 0 ? produce() : consume(); });
    });
}

// The batches come on the loop's own thread. `finish()` follows the last.
template <class Offer, class Finish>
Figures onLoop(Service& service, asio::io_context& context, Offer offer, Finish finish) {
    asio::steady_timer ticker(context);
    std::function<void(Count)> tick = [&](Count batch) {
        if (batch == Service::batches) return finish();
        service.offerBatch(batch, offer);
        ticker.expires_at(instant(service.timeOf(batch + 1)));
        ticker.async_wait([&, batch](auto const& /*error*/) { tick(batch + 1); });
    };
    return service.measure([&] { tick(0), context.run(); });
}

// Its timers are made beforehand and reused.
Figures onTimers(Count rate) {
    Service service(rate);
    asio::io_context context(1);
    std::vector<asio::steady_timer> timers;
    std::vector<asio::steady_timer*> idle;
    timers.reserve(static_cast<std::size_t>(service.count()));
    for (Count i = 0; i < service.count(); ++i) idle.push_back(&timers.emplace_back(context));
    auto const offer = [&](Count deadline) {
        asio::steady_timer* const timer = idle.back();
        idle.pop_back();
        timer->expires_at(instant(deadline));
        timer->async_wait([&, timer, deadline](auto const& /*error*/) {
            service.note(deadline);
            idle.push_back(timer);
        });
    };
    return onLoop(service, context, offer, [] {});
}

// If it `drains`, each handler also polls for the rest that are due.
Figures onAsyncTake(Count rate, nanoseconds tolerance, bool drains = false) {
    Service service(rate);
    asio::io_context context(1);
    DelayQueue<Timed<Count>> queue({.tolerance = tolerance});
    takeAllAsync(context.get_executor(), queue, [&](Count deadline) {
        service.note(deadline);
        while (auto const next = drains ? queue.poll() : std::nullopt) service.note(next->value);
    });
    auto const offer = [&](Count deadline) { queue.put({deadline, instant(deadline)}); };
    return onLoop(service, context, offer, [&] { queue.close(); });
}

void addPaced() {
    for (Count const rate : {1'000, 2'500, 5'000, 20'000, 60'000, 100'000, 500'000, 700'000}) {
        for (int const consumers : {1, 8}) {
            std::string const setting = std::to_string(rate) + " " + std::to_string(consumers);
            auto const with = [=](nanoseconds slack) {
                return [=](auto& queue) { return onThreadsAt(queue, rate, consumers, slack); };
            };
            addForQueues("paced " + setting, with(0ns));
            addForQueues("paced-with-slack " + setting, with(1ms));
            add("paced " + setting, "DelayQueue, tolerance", [measure = with(0ns)] {
                Ours<Timed<Count>> tolerant{DelayQueue<Timed<Count>>({.tolerance = 1ms})};
                return measure(tolerant);
            });
        }
        std::string const workload = "paced-loop " + std::to_string(rate);
        add(workload, "Asio", [=] { return onTimers(rate); });
        add(workload, "asyncTake", [=] { return onAsyncTake(rate, 0ms); });
        add(workload, "asyncTake, tolerance", [=] { return onAsyncTake(rate, 1ms); });
        add(workload, "asyncTake and poll, tolerance",
            [=] { return onAsyncTake(rate, 1ms, true); });
    }
    addFor<Ring<false>>("paced 500000 1", "Ring",
                        [](auto& ring) { return onThreadsAt(ring, 500'000, 1, 0ns); });
}

Workloads const workloads(addPaced);

} // namespace
} // namespace bench
