// The recipes that have no example of their own.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <functional>
#include <iostream>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>

using namespace boost::delay_queue;
using namespace std::chrono_literals;

namespace {

using Job = int;
using Queue = DelayQueue<Timed<Job>>;

std::atomic<int> errors = 0;

void logError(std::exception_ptr const& /*error*/) noexcept { ++errors; }

// tag::backoff[]
// Doubles up to a cap. The jitter keeps jobs that failed together from retrying together.
std::chrono::duration<double> backoff(int failures, std::mt19937& random) {
    auto const limit = std::min<std::chrono::duration<double>>(100ms * std::exp2(failures), 1min);
    return limit * std::uniform_real_distribution(0.5, 1.0)(random);
}
// end::backoff[]

bool backoffIsCapped() {
    std::mt19937 random(1);
    return backoff(0, random) <= 100ms && backoff(5000, random) <= 1min &&
           backoff(5000, random) >= 30s;
}

// tag::graceful[]
// Returns the jobs that are not finished.
std::vector<Timed<Job>> stop(Queue& queue, std::vector<std::thread>& workers,
                             std::chrono::milliseconds grace) {
    queue.close();              // no new jobs
    queue.awaitFinished(grace); // returns early if they all get done
    queue.halt();               // no more deliveries
    for (std::thread& worker : workers) worker.join();

    std::vector<Timed<Job>> unfinished;
    queue.removeAllTo(unfinished);
    return unfinished;
}
// end::graceful[]

// Stops two workers that have ten jobs, and returns how many jobs they finished and left.
std::pair<int, std::size_t> stopWith(std::chrono::milliseconds grace, void (*process)(Job)) {
    Queue queue;
    std::atomic<int> finished = 0;
    auto const work = [&] {
        while (auto lease = queue.takeLease()) {
            try {
                process(lease->value);
                ++finished;
            } catch (...) {
                lease.retry(0s);
            }
        }
    };
    for (Job job = 0; job < 10; ++job) queue.put({job, 1ms * job});
    std::vector<std::thread> workers;
    for (int i = 0; i < 2; ++i) workers.emplace_back(work);
    std::size_t const left = stop(queue, workers, grace).size();
    return {finished.load(), left};
}

bool aGracefulStopLosesNothing() {
    auto const [finished, left] = stopWith(20ms, [](Job job) {
        if (job % 2 == 0) throw std::runtime_error("it always fails");
    });
    return left >= 5 && left + static_cast<std::size_t>(finished) == 10 &&
           stopWith(1h, [](Job) {}) == std::pair<int, std::size_t>(10, 0);
}

struct Page {
    int address = 0;
    int failures = 0;
};

// Each of a hundred pages links to two others. Some fail at first, and page 99 always does.
std::vector<int> fetchLinks(Page const& page) {
    if (page.address == 99 || (page.address % 7 == 0 && page.failures == 0))
        throw std::runtime_error("no answer");
    return {page.address * 2 % 100, (page.address * 2 + 1) % 100};
}

bool aCrawlEndsByItself() {
    std::mutex mutex;
    std::set<int> seen{0};
    auto const isNew = [&](int address) {
        std::lock_guard const lock(mutex);
        return seen.insert(address).second;
    };
    errors = 0;

    // tag::crawl[]
    DelayQueue<Timed<Page>> pages;
    auto const crawl = [&] {
        while (auto lease = pages.takeLease()) {
            try {
                for (auto const link : fetchLinks(lease->value))
                    if (isNew(link)) pages.put({Page{link}, 0s});
            } catch (...) {
                if (++lease->value.failures < 3)
                    lease.retry(10ms);
                else
                    logError(std::current_exception());
            }
        }
    };

    pages.put({Page{}, 0s});
    std::thread first(crawl);
    std::thread second(crawl);
    pages.awaitFinished(std::chrono::hours::max());
    pages.close();
    first.join();
    second.join();
    // end::crawl[]

    return seen.size() == 100 && errors == 1;
}

// tag::gauges[]
void writeGauges(QueueStats const& stats, std::ostream& out) {
    std::chrono::duration<double> const delay = stats.nextDelay.value_or(0s);
    out << "jobs_waiting " << stats.queued << '\n'
        << "jobs_in_flight " << stats.leased << '\n'
        << "jobs_lag_seconds " << (delay < 0s ? -delay.count() : 0.0) << '\n';
}
// end::gauges[]

bool gaugesShowTheLag() {
    DelayQueue<Timed<Job, ManualClock>> queue;
    for (auto const delay : {0s, 1s, 9s}) queue.put({0, delay});
    auto const lease = queue.takeLease();
    std::ostringstream out;
    writeGauges(queue.stats(), out);
    ManualClock::advance(3s);
    writeGauges(queue.stats(), out);
    return out.str() == "jobs_waiting 2\njobs_in_flight 1\njobs_lag_seconds 0\n"
                        "jobs_waiting 2\njobs_in_flight 1\njobs_lag_seconds 2\n";
}

bool aFailedBatchComesBack() {
    Queue queue;
    for (Job job = 0; job < 250; ++job) queue.put({job, 0s});
    queue.close();
    std::size_t largest = 0;
    std::multiset<Job> written;
    auto writeAll = [&, calls = 0](std::vector<Queue::Lease> const& batch) mutable {
        if (++calls == 2) throw std::runtime_error("the database is busy");
        largest = std::max(largest, batch.size());
        for (auto const& lease : batch) written.insert(lease->value);
    };

    // tag::batches[]
    std::vector<Queue::Lease> batch;
    batch.reserve(100);
    while (auto first = queue.takeLease()) {
        batch.push_back(std::move(first));
        while (batch.size() < 100) {
            auto next = queue.pollLease();
            if (!next) break;
            batch.push_back(std::move(next));
        }

        try {
            writeAll(batch);
        } catch (...) {
            logError(std::current_exception());
            for (auto& failed : batch) failed.retry(50ms);
        }
        batch.clear(); // ends the leases
    }
    // end::batches[]

    return largest == 100 && written.size() == 250 &&
           std::ranges::adjacent_find(written) == written.end();
}

bool schedulerOutlivesAnException() {
    std::vector<int> order;
    errors = 0;
    // tag::scheduler[]
    DelayQueue<Timed<std::function<void()>>> tasks;
    std::thread worker([&] {
        while (auto task = tasks.take()) {
            try {
                task->value();
            } catch (...) {
                logError(std::current_exception());
            }
        }
    });

    auto const now = std::chrono::steady_clock::now();
    tasks.put({[&] { order.push_back(1); }, now + 10ms});
    tasks.put({[] { throw std::runtime_error("it fails"); }, now + 20ms});
    tasks.put({[&] { order.push_back(2); }, now + 30ms});
    tasks.close();
    worker.join();
    // end::scheduler[]
    return order == std::vector{1, 2} && errors == 1;
}

// tag::manual-clock[]
bool expiresAfterExactlyADay() {
    DelayQueue<Timed<int, ManualClock>> queue;
    queue.put({42, 24h});

    ManualClock::advance(24h - 1ns);
    if (queue.poll()) return false;

    ManualClock::advance(1ns); // this also wakes any blocked take()
    return queue.poll().has_value();
}
// end::manual-clock[]

// tag::exact[]
bool retriesAfterExactlyAMinute() {
    using Clock = BasicManualClock<struct RetryTest>;
    DelayQueue<Timed<Job, Clock>> queue;
    std::atomic<int> tries = 0;
    auto const work = [&] {
        while (auto lease = queue.takeLease()) {
            try {
                if (++tries == 1) throw std::runtime_error("the first try fails");
            } catch (...) {
                lease.retry(1min);
            }
        }
    };
    std::thread first(work);
    std::thread second(work);

    auto const triesAfter = [&](auto step) {
        Clock::advance(step);
        return queue.awaitIdle(1min) ? tries.load() : -1; // this timeout is in real time
    };
    queue.put({42, 1h});
    bool const isRight = triesAfter(1h) == 1 && triesAfter(1min - 1ns) == 1 && triesAfter(1ns) == 2;

    queue.halt();
    first.join();
    second.join();
    return isRight;
}
// end::exact[]

} // namespace

int main() {
    int number = 0;
    for (auto const holds : {backoffIsCapped, aGracefulStopLosesNothing, aCrawlEndsByItself,
                             gaugesShowTheLag, aFailedBatchComesBack, schedulerOutlivesAnException,
                             expiresAfterExactlyADay, retriesAfterExactlyAMinute}) {
        ++number;
        if (holds()) continue;
        std::cerr << "check " << number << " failed\n";
        return 1;
    }
}
