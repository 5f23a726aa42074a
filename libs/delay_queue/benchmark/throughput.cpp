// Workloads for one thread. A small deadline is long past, so that nothing has to wait.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "queues.hpp"
#include "ring.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>

namespace bench {
namespace {

constexpr Count second = 1'000'000'000;
constexpr Count leastWork = 1'000'000;

template <class T>
T payload(Count deadline) {
    if constexpr (std::is_same_v<T, std::string>)
        return std::string(40, 'x'); // too long to be stored inline
    else
        return T{deadline};
}

using Shape = Count (*)(Count index, Random& random);

// The first round warms up.
template <class Queue>
Figures fillThenDrain(Queue& queue, Count size, Shape shape, bool farFirst = false) {
    using T = Queue::Value;
    Random random;
    if (farFirst) {
        queue.put(payload<T>(0), nowInTicks() + 3600 * second);
        queue.look();
    }
    auto const round = [&] {
        for (Count i = 0; i < size; ++i) {
            Count const deadline = shape(i, random);
            queue.put(payload<T>(deadline), deadline);
        }
        for (Count i = 0; i < size; ++i) benchmark::DoNotOptimize(queue.take());
    };
    round();
    Count const rounds = std::max<Count>(1, leastWork / size);
    return timed(rounds * size, [&] {
        for (Count i = 0; i < rounds; ++i) round();
    });
}

template <class Queue>
struct Holder {
    void add(Count after) {
        Count const deadline = after + random.below(size * 100);
        queue.put(deadline, deadline);
    }

    void hold(Count steps) {
        for (Count i = 0; i < steps; ++i) add(queue.take());
    }

    Queue& queue;
    Count size;
    Random random{};
};

double bytesInUse() {
    auto const info = mallinfo2();
    return double(info.uordblks + info.hblkhd);
}

// Every element is replaced once before the timing, so that the queue is in its steady state.
template <class Queue>
Figures hold(Queue& queue, Count size) {
    double const bytesBefore = bytesInUse();
    Holder<Queue> holder{queue, size};
    for (Count i = 0; i < size; ++i) holder.add(0);
    holder.hold(size);
    Figures figures = timed(leastWork, [&] { holder.hold(leastWork); });
    figures["bytes"] = (bytesInUse() - bytesBefore) / double(size);
    return figures;
}

// One delay for all, as with a time to live: each element is due after all that came before it.
template <class Queue>
Figures constantDelay(Queue& queue, Count size) {
    Count deadline = 0;
    auto const add = [&] {
        ++deadline, queue.put(payload<typename Queue::Value>(deadline), deadline);
    };
    auto const replace = [&](Count steps) {
        for (Count i = 0; i < steps; ++i) benchmark::DoNotOptimize(queue.take()), add();
    };
    for (Count i = 0; i < size; ++i) add();
    replace(size);
    return timed(leastWork, [&] { replace(leastWork); });
}

// Many queues, as one for each connection. Each queue's own object counts.
template <class Queue>
Figures small(Queue& /*type*/, Count size) {
    constexpr int count = 10'000;
    double const bytesBefore = bytesInUse();
    std::vector<Queue> queues(count);
    for (Queue& queue : queues) {
        for (Count i = 0; i < size; ++i) queue.put({}, second - i);
    }
    return {{"bytes", (bytesInUse() - bytesBefore) / count}};
}

template <class Queue>
Figures longestCall(Queue& queue, Count size) {
    Holder<Queue> holder{queue, size};
    return {{"us", std::max({longestOf(size, [&] { holder.add(0); }),
                             longestOf(size, [&] { holder.hold(1); }),
                             longestOf(size, [&] { queue.take(); })})}};
}

template <class Queue>
Figures onePending(Queue& queue) {
    return timed(leastWork, [&] {
        for (Count i = 0; i < leastWork; ++i) {
            queue.put(i, nowInTicks());
            benchmark::DoNotOptimize(queue.take());
        }
    });
}

// Our calls that never block, and so do not ask Boost.Thread whether there is an interruption.
template <class E>
struct Polled : Ours<E> {
    void put(Count value, Count deadline) {
        benchmark::DoNotOptimize(this->queue.offer({value, instant(deadline)}));
    }

    Count take() { return this->queue.poll().value().value; }
};

// What a short call costs without the check for interruption, and with nothing else.
template <bool IsOwnType, class Measure>
void addBreakdown(std::string const& workload, Measure measure) {
    using E = std::conditional_t<IsOwnType, Own<Count>, Timed<Count>>;
    addFor<Polled<E>>(workload, IsOwnType ? "DelayQueue, own type, polled" : "DelayQueue, polled",
                      measure);
    addFor<Ring<IsOwnType>>(workload, "Ring", measure);
}

// Stands for a type whose `<` is in another source file.
struct OutOfLine : Own<Count> {
    OutOfLine(Count number, Clock::time_point time) : Own{number, time} {}
    BOOST_NOINLINE bool operator<(OutOfLine const& other) const { return Own::operator<(other); }
};

Count anyTime(Count /*index*/, Random& random) { return random.below(second); }
Count oneTime(Count /*index*/, Random& /*random*/) { return second; }

template <class T = Count>
void addShape(std::string const& name, Count size, Shape shape, bool farFirst = false) {
    addForQueues<T>(name + " " + std::to_string(size),
                    [=](auto& queue) { return fillThenDrain(queue, size, shape, farFirst); });
}

void addThroughput() {
    for (Count const size : {10, 100, 1'000, 3'000, 30'000, 200'000, 1'000'000, 10'000'000}) {
        addShape("random", size, anyTime);
        addShape("far-first", size, anyTime, true);
        addShape("ascending", size, [](Count i, Random&) { return i; });
        addShape("descending", size, [](Count i, Random&) { return second - i; });
        addShape("equal", size, oneTime);
        addShape("clustered", size,
                 [](Count, Random& r) { return r.below(16) * (second / 16) + r.below(1000); });
        addShape<std::string>("string", size, anyTime);
        addShape<std::array<Count, 32>>("256-byte", size, anyTime);
        addForQueues("hold " + std::to_string(size), [=](auto& q) { return hold(q, size); });

        using Pointer = std::unique_ptr<Own<Count>>;
        auto const constant = [=](auto& queue) { return constantDelay(queue, size); };
        std::string const count = std::to_string(size);
        addForQueues("constant " + count, constant);
        addForQueues<std::array<Count, 32>>("constant-256-byte " + count, constant);
        addFor<Ours<Pointer>>("constant-pointer " + count, "DelayQueue, own type", constant);
        addFor<Textbook<Count, Pointer>>("constant-pointer " + count, "Textbook", constant);
    }
    addForQueues("small 2", [](auto& queue) { return small(queue, 2); });
    addForQueues<std::string>("small 40", [](auto& queue) { return small(queue, 40); });
    addForQueues("longest", [](auto& queue) { return longestCall(queue, 1'000'000); });
    addForQueues("one", [](auto& queue) { return onePending(queue); });

    auto const hold1000 = [](auto& queue) { return hold(queue, 1000); };
    addFor<Ours<OutOfLine>>("hold-out-of-line 1000", "DelayQueue, own type", hold1000);
    addFor<Textbook<Count, OutOfLine>>("hold-out-of-line 1000", "Textbook", hold1000);

    addBreakdown<false>("one", [](auto& queue) { return onePending(queue); });
    addBreakdown<false>("random 1000", [](auto& q) { return fillThenDrain(q, 1000, anyTime); });
    addBreakdown<false>("hold 1000", hold1000);
    addBreakdown<true>("equal 1000", [](auto& q) { return fillThenDrain(q, 1000, oneTime); });
    addBreakdown<true>("constant 1000", [](auto& queue) { return constantDelay(queue, 1000); });
    addBreakdown<true>("hold 10", [](auto& queue) { return hold(queue, 10); });
}

Workloads const workloads(addThroughput);

} // namespace
} // namespace bench
