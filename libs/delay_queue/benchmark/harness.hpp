// What the workloads share. Each is a function that makes one measurement and returns its figures;
// driver.py decides which to run, in what order and how often.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#ifndef BOOST_DELAY_QUEUE_BENCHMARK_HARNESS_HPP
#define BOOST_DELAY_QUEUE_BENCHMARK_HARNESS_HPP

#include <benchmark/benchmark.h>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace bench {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;
using Count = std::int64_t;
using Figures = std::map<std::string, double>;

inline void add(std::string const& workload, std::string const& peer, std::function<Figures()> f) {
    auto const run = [f = std::move(f)](benchmark::State& state) {
        for ([[maybe_unused]] auto const once : state) {
            for (auto const& [name, value] : f()) state.counters[name] = value;
        }
    };
    benchmark::RegisterBenchmark((workload + "|" + peer + "|").c_str(), run)->Iterations(1);
}

// Peers.java has the same generator.
class Random {
public:
    explicit Random(Count seed = 0) : state_(static_cast<std::uint64_t>(seed)) {}

    Count below(Count limit) {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<Count>((state_ >> 32U) * static_cast<std::uint64_t>(limit) >> 32U);
    }

private:
    std::uint64_t state_;
};

inline Count nowInTicks() { return Clock::now().time_since_epoch().count(); }
inline Clock::time_point instant(Count ticks) { return Clock::time_point(nanoseconds(ticks)); }

// Wall time, the CPU time of all threads, and how often the threads that `f` waits for slept, for
// each of `count` elements.
template <class F>
Figures timed(Count count, F f) {
    auto const sleeps = [] {
        rusage all{};
        rusage own{};
        getrusage(RUSAGE_SELF, &all);
        getrusage(RUSAGE_THREAD, &own);
        return all.ru_nvcsw - own.ru_nvcsw;
    };
    auto const each = [count](auto total) { return double(total) / double(count); };
    auto const sleepsBefore = sleeps();
    std::clock_t const cpuBefore = std::clock();
    Count const before = nowInTicks();
    f();
    return {{"ns", each(nowInTicks() - before)},
            {"cpu", each(std::clock() - cpuBefore) * 1e9 / CLOCKS_PER_SEC},
            {"sleeps", each(sleeps() - sleepsBefore)}};
}

// The longest of `count` calls, in microseconds.
template <class Call>
double longestOf(Count count, Call call) {
    Count longest = 0;
    for (Count i = 0, before = nowInTicks(); i < count; ++i) {
        call();
        Count const after = nowInTicks();
        longest = std::max(longest, after - std::exchange(before, after));
    }
    return double(longest) / 1e3;
}

// The value below which `share` of the samples lie, in microseconds.
inline double percentile(std::vector<Count>& samples, double share) {
    auto const place = samples.begin() + static_cast<Count>(share * double(samples.size()));
    std::nth_element(samples.begin(), place, samples.end());
    return double(*place) / 1e3;
}

// Runs `f(0)` to `f(count - 1)`, each on a thread of its own.
template <class F>
void onThreads(int count, F f) {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) threads.emplace_back(f, i);
}

// Each file has one of these, which is given the function that adds its workloads.
struct Workloads {
    explicit Workloads(void (*addAll)()) { addAll(); }
};

} // namespace bench

#endif
