// 64 threads make every kind of call on one queue: nothing is lost, doubled or early, and memory
// stays flat. DELAY_QUEUE_SOAK_SECONDS sets the length; ./run soak is the long form.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "support/allocator.hpp"
#include "support/threads.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <random>

using namespace test;

namespace {

constexpr std::size_t capacity = 20'000;
constexpr int threadsOfEachKind = 32;

// Each element in flight owns one cell of a table, which holds its number until it leaves.
struct Token {
    std::size_t cell;
    std::uint64_t number;
    bool operator==(Token const&) const = default;
};

using Element = Timed<Token>;
using Random = std::minstd_rand;

class Soak {
public:
    explicit Soak(nanoseconds tolerance)
        : queue({.capacity = capacity, .tolerance = tolerance}, Accounted<Element>(account_)) {}

    void produce(std::size_t self, Steady::time_point end) {
        Random random(static_cast<unsigned>(self + 1));
        std::array<Handle, 64> recent;
        std::uint64_t number = 0;
        for (std::size_t turn = 0; turn % 256 != 0 || Steady::now() < end; ++turn) {
            std::size_t const cell = self * cellsEach + turn % cellsEach;
            if (cells_[cell] != 0) {
                std::this_thread::yield();
                continue;
            }
            cells_[cell] = ++number;
            Element const element({cell, number}, anyDelay(random));
            Handle& handle = recent.at(random() % recent.size());
            if (random() % 8 == 0) meddle(handle, element, random);
            if (offer(element, handle, random))
                ++accepted;
            else
                cells_[cell] = 0;
        }
    }

    void consume(std::size_t self) {
        Random random(static_cast<unsigned>(self + 1000));
        std::vector<Element> out;
        for (bool idle = false; !idle || !(queue.isDrained() || queue.isHalted());
             idle = out.empty()) {
            out.clear();
            auto const keep = [&](auto const& result) {
                if (result) out.push_back(*result);
            };
            switch (random() % 7) {
            case 0:
                keep(queue.take());
                break;
            case 1:
                keep(queue.poll());
                break;
            case 2:
                keep(queue.poll(anyDelay(random)));
                break;
            case 3:
                queue.drainTo(out, 8);
                break;
            case 4:
                (void)(random() % 2 == 0 ? queue.awaitIdle(20us) : queue.awaitFinished(20us));
                break;
            default:
                auto lease =
                    random() % 2 == 0 ? queue.takeLease() : queue.pollLease(anyDelay(random));
                if (lease && random() % 16 == 0)
                    wrong += !queue.cancel(lease.handle()) || !lease.isCancelled() || lease.retry();
                if (lease && random() % 4 == 0) lease.retry(anyDelay(random));
                keep(lease);
            }
            auto const now = Steady::now();
            for (Element const& element : out) {
                if (element.deadline > now) ++early;
                depart(element);
            }
        }
    }

    void saveTheRest() {
        std::vector<Element> rest;
        queue.removeAllTo(rest);
        for (Element const& element : rest) depart(element);
    }

    std::size_t bytes() { return lock(queue), account_.bytes; }
    [[nodiscard]] auto lost() const {
        return std::count_if(cells_.begin(), cells_.end(), [](auto const& c) { return c != 0; });
    }

private:
    static constexpr std::size_t cellsEach = 2 * capacity / threadsOfEachKind;

    static nanoseconds anyDelay(Random& random) { return nanoseconds(random() % 2'000'000); }

    bool offer(Element const& element, Handle& handle, Random& random) {
        switch (random() % 4) {
        case 0:
            return bool(handle = queue.offer(element));
        case 1:
            return bool(handle = queue.put(element));
        case 2:
            return bool(handle = queue.offerWithin(element, 1ms));
        default:
            return queue.offerAll(std::array{element}) == 1;
        }
    }

    void meddle(Handle handle, Element const& absent, Random& random) {
        std::vector<Element> out;
        switch (random() % 4000 == 0 ? 5 + random() % 5 : random() % 5) {
        case 0:
            if (auto const removed = queue.remove(handle)) depart(*removed);
            break;
        case 1:
            queue.reschedule(handle, anyDelay(random));
            break;
        case 2:
            queue.update(handle, [](Element& element) { element.deadline -= 1ms; });
            break;
        case 3:
            (void)queue.contains(handle), (void)queue.peek(), (void)queue.nextDelay();
            break;
        case 4:
            wrong += queue.size() > capacity || queue.remainingCapacity() > capacity;
            if (auto const stats = queue.stats(); stats.queued + stats.leased > capacity) ++wrong;
            break;
        case 5:
            queue.removeAllTo(out);
            break;
        case 6:
            queue.removeIf(
                [&](Element const& e) { return e.value.number % 7 == 0 && (depart(e), true); });
            break;
        case 7:
            wrong += queue.contains(absent) || queue.remove(absent);
            break;
        case 8:
            queue.forEach(
                [&](Element const& e) { wrong += cells_[e.value.cell] != e.value.number; });
            break;
        default:
            queue.shrinkToFit(), queue.reserve(1000);
        }
        for (Element const& element : out) depart(element);
    }

    void depart(Element const& element) {
        if (cells_[element.value.cell].exchange(0) != element.value.number) ++wrong;
    }

    Account account_;
    std::vector<std::atomic<std::uint64_t>> cells_ =
        std::vector<std::atomic<std::uint64_t>>(2 * capacity);

public:
    DelayQueue<Element, Accounted<Element>> queue;
    std::atomic<long long> accepted = 0;
    std::atomic<long long> early = 0;
    std::atomic<long long> wrong = 0;
};

// Half of the threads cannot be interrupted, and so may block in another way.
void onEitherBell([[maybe_unused]] std::size_t thread, auto work) {
#ifdef BOOST_THREAD_PROVIDES_INTERRUPTIONS
    std::optional<boost::this_thread::disable_interruption> disabled;
    if (thread % 4 < 2) disabled.emplace();
#endif
    work();
}

template <class Stop>
void soakFor(nanoseconds tolerance, Stop stop) {
    Soak soak(tolerance);
    auto const end = Steady::now() + knob("DELAY_QUEUE_SOAK_SECONDS", 2) * 500ms;
    boost::latch start(2UZ * threadsOfEachKind);
    std::vector<Call<void>> producers;
    std::vector<Call<void>> consumers;
    for (std::size_t i = 0; i < threadsOfEachKind; ++i) {
        producers.emplace_back([&, i] {
            start.count_down_and_wait(), onEitherBell(i, [&] { soak.produce(i, end); });
        });
        consumers.emplace_back(
            [&, i] { start.count_down_and_wait(), onEitherBell(i, [&] { soak.consume(i); }); });
    }
    std::size_t mostBytes = 0;
    for (; Steady::now() < end; std::this_thread::sleep_for(10ms))
        mostBytes = std::max(mostBytes, soak.bytes());
    for (auto& producer : producers) producer.get();
    stop(soak.queue);
    for (auto& consumer : consumers) consumer.get();
    if (soak.queue.isHalted()) soak.saveTheRest();

    std::cout << soak.accepted << " elements, at most " << mostBytes << " bytes\n";
    BOOST_TEST(soak.accepted > 0);
    BOOST_TEST(soak.lost() == 0);
    BOOST_TEST(soak.wrong == 0);
    BOOST_TEST(soak.early == 0);
    BOOST_TEST(mostBytes <= 48 * capacity);
    BOOST_TEST(lock(soak.queue)->store.verify());
}

} // namespace

BOOST_AUTO_TEST_CASE(a_soak_that_ends_with_a_close_loses_nothing) {
    soakFor(0ms, [](auto& queue) { queue.close(); });
}

BOOST_AUTO_TEST_CASE(a_soak_with_a_tolerance_that_ends_with_a_halt_loses_nothing) {
    soakFor(500us, [](auto& queue) { queue.halt(); });
}
