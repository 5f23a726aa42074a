// A pipeline: producers schedule jobs, workers attempt them, and a job that fails is retried with
// exponential backoff. The queue is bounded. The pipeline is stopped in the middle of its work and
// started again with what it saved, and no job is lost or finished twice.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "histogram.hpp"

#include <boost/delay_queue.hpp>
#include <boost/thread/thread.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <optional>
#include <print>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using boost::delay_queue::DelayQueue;
using boost::delay_queue::QueueClosed;
using boost::delay_queue::Timed;

constexpr std::size_t producerCount = 2;
constexpr std::size_t workerCount = 4;
constexpr std::size_t capacity = 64;
constexpr std::size_t jobCount = 4000;
constexpr unsigned maxAttempts = 4;

struct Job {
    unsigned id = 0;
    unsigned failures = 0;
};

using Queue = DelayQueue<Timed<Job>>;
using Backlogs = std::array<std::vector<Job>, producerCount>; // what each has yet to put

// What happened, for the report.
class Ledger {
public:
    void delivered(std::chrono::nanoseconds lateness) {
        std::lock_guard const lock(mutex_);
        lateness_.add(lateness);
    }

    void finished(Job const& job) {
        std::lock_guard const lock(mutex_);
        finished_.push_back(job);
    }

    // Once the workers are joined: whether each job is finished or in a backlog, exactly once.
    bool balances(Backlogs const& backlogs) const {
        std::vector<int> places(jobCount);
        for (Job const& job : finished_) ++places.at(job.id);
        for (auto const& backlog : backlogs)
            for (Job const& job : backlog) ++places.at(job.id);
        auto const accountedFor = static_cast<std::size_t>(std::ranges::count(places, 1));
        auto const abandoned = std::ranges::count(finished_, maxAttempts, &Job::failures);
        std::println("  {} jobs have succeeded, and {} were abandoned after {} attempts",
                     std::ssize(finished_) - abandoned, abandoned, maxAttempts);
        std::println("  {} of {} are accounted for, once each\n", accountedFor, jobCount);
        return accountedFor == jobCount;
    }

    example::Histogram const& lateness() const { return lateness_; }

private:
    std::mutex mutex_;
    std::vector<Job> finished_;
    example::Histogram lateness_;
};

// Stands in for real work, such as a call to a service that fails one time in three.
void attempt(Job const& job) {
    std::mt19937 random(job.id * maxAttempts + job.failures);
    if (random() % 3 == 0) throw std::runtime_error("the service is busy");
}

// A job leaves the backlog only when the queue has accepted it.
void produce(Queue& queue, std::vector<Job>& backlog) {
    try {
        for (; !backlog.empty(); backlog.pop_back())
            queue.put({backlog.back(), 1ms * (backlog.back().id % 50)}); // waits while it is full
    } catch (QueueClosed const&) {
        return;
    }
}

// A lease keeps the job's place, so a retry works even if the queue is full, closed or halted.
void work(Queue& queue, Ledger& ledger) {
    while (auto lease = queue.takeLease()) { // empty once the queue is drained or halted
        ledger.delivered(-lease->getDelay());
        Job& job = lease->value;
        try {
            attempt(job);
        } catch (...) {
            if (++job.failures < maxAttempts) {
                lease.retry(5ms * (1U << job.failures));
                continue;
            }
        }
        ledger.finished(job);
    }
}

// Works through the backlogs, to their end or until `stopAfter`. What is unfinished is left in
// them.
void run(Backlogs& backlogs, Ledger& ledger, std::optional<std::chrono::milliseconds> stopAfter) {
    Queue queue({.capacity = capacity});
    boost::thread_group producers;
    boost::thread_group workers;
    for (auto& backlog : backlogs) producers.create_thread([&] { produce(queue, backlog); });
    while (workers.size() < workerCount) workers.create_thread([&] { work(queue, ledger); });

    if (stopAfter) {
        std::this_thread::sleep_for(*stopAfter); // a service would wait for a signal here
        queue.close();
        queue.awaitFinished(10ms); // a grace period
        queue.halt();
    }
    producers.join_all();
    queue.close(); // unless it is halted, what is queued still runs, retries included
    workers.join_all();

    std::vector<Timed<Job>> saved;
    queue.removeAllTo(saved);
    for (auto const& element : saved) backlogs.front().push_back(element.value);
    if (stopAfter) std::println("  {} jobs were saved from the queue", saved.size());
}

int main() {
    Backlogs backlogs;
    for (unsigned id = 0; id < jobCount; ++id) backlogs.at(id % producerCount).push_back({id});
    Ledger ledger;
    std::println("{} producers, {} workers, a queue of {}\n", producerCount, workerCount, capacity);
    std::println("Stopped after 500 ms:");
    run(backlogs, ledger, 500ms);
    bool const stopLostNothing = ledger.balances(backlogs);

    std::println("Started again, and run to the end:");
    run(backlogs, ledger, std::nullopt);
    bool const allAreFinished = ledger.balances({});

    std::println("How late the deliveries were:");
    ledger.lateness().print();
    return stopLostNothing && allAreFinished && ledger.lateness().early() == 0 ? 0 : 1;
}
