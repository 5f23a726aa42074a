// Producers and as many consumers, all at full speed, with and without work for each element.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "queues.hpp"

namespace bench {
namespace {

// Computation that touches no memory.
class Work {
public:
    explicit Work(Count duration) {
        Count fastest = std::numeric_limits<Count>::max();
        for (int i = 0; i < 20; ++i) {
            Count const before = nowInTicks();
            (*this)();
            fastest = std::min(fastest, nowInTicks() - before);
        }
        steps_ = steps_ * duration / fastest;
    }

    // Out of line, so that every peer runs the code that was calibrated. Copies of it differ in
    // speed by more than the queues do.
    BOOST_NOINLINE void operator()() const {
        Random random(steps_);
        for (Count i = 0; i < steps_; ++i) random.below(2);
        benchmark::DoNotOptimize(random);
    }

private:
    Count steps_ = 100'000;
};

// Each element is due within a millisecond. With work, it also times each offer.
template <class Queue>
Figures pipeline(Queue& queue, int pairs, Count workTime) {
    Count const share = (workTime > 0 ? 200'000'000 / (workTime + 300) : 1'000'000) / pairs;
    Work const work(workTime);
    std::vector<Count> offers(static_cast<std::size_t>(share * pairs));
    Figures figures = timed(share * pairs, [&] {
        onThreads(2 * pairs, [&](int thread) {
            Random random(thread);
            auto const mine = offers.begin() + thread / 2 * share;
            for (Count i = 0; i < share; ++i) {
                if (thread % 2 == 0) {
                    Count const now = nowInTicks();
                    queue.put(i, now + random.below(1'000'000));
                    if (workTime > 0) mine[i] = nowInTicks() - now;
                } else {
                    benchmark::DoNotOptimize(queue.take());
                }
                work();
            }
        });
    });
    figures["p999"] = percentile(offers, 0.999);
    return figures;
}

void addPipelines() {
    for (int const pairs : {1, 4, 16}) {
        for (Count const work : {0, 100, 200, 400, 1000, 2000}) {
            addForQueues("pipeline " + std::to_string(pairs) + " " + std::to_string(work),
                         [=](auto& queue) { return pipeline(queue, pairs, work); });
        }
    }
}

Workloads const workloads(addPipelines);

} // namespace
} // namespace bench
