// A pipeline: producers schedule jobs, workers attempt them, and a job that fails is retried with
// exponential backoff. The queue is bounded, and closing it shuts everything down.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include "histogram.hpp"

#include <boost/delay_queue.hpp>
#include <boost/thread/thread.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <mutex>
#include <random>
#include <vector>

using namespace std::chrono_literals;
using boost::delay_queue::DelayQueue;
using boost::delay_queue::Timed;

constexpr int producerCount = 2;
constexpr int workerCount = 4;
constexpr int jobCount = 4000;
constexpr int maxAttempts = 4;

struct Job {
    int id = 0;
    int failures = 0;
};

using Queue = DelayQueue<Timed<Job>>;

// What happened, for the report at the end.
struct Ledger {
    std::mutex mutex;
    std::vector<int> timesFinished = std::vector<int>(jobCount);
    int succeeded = 0;
    int abandoned = 0;
    int retries = 0;
    example::Histogram lateness;
};

// Stands in for real work, such as a call to a service that fails one time in three.
bool attempt(Job const& job) {
    std::mt19937 random(static_cast<unsigned>(job.id * maxAttempts + job.failures));
    return random() % 3 != 0;
}

std::chrono::milliseconds backoff(Job const& job) { return 5ms * (1 << job.failures); }

void produce(Queue& queue, int firstId) {
    for (int id = firstId; id < jobCount; id += producerCount)
        queue.put({Job{.id = id}, 1ms * (id % 50)}); // waits while the queue is full
}

// A lease keeps the job's place, so a retry works even if the queue is full or closed.
void work(Queue& queue, Ledger& ledger) {
    while (auto lease = queue.takeLease()) { // empty once the queue is closed and drained
        auto const lateness = -lease->getDelay();
        Job& job = lease->value;
        bool const succeeded = attempt(job);

        std::lock_guard const lock(ledger.mutex);
        ledger.lateness.add(lateness);
        if (succeeded || ++job.failures == maxAttempts) {
            ++(succeeded ? ledger.succeeded : ledger.abandoned);
            ++ledger.timesFinished.at(static_cast<std::size_t>(job.id));
        } else {
            ++ledger.retries;
            lease.retry(backoff(job));
        }
    }
}

int main() {
    Queue queue({.capacity = 64});
    Ledger ledger;

    boost::thread_group producers;
    boost::thread_group workers;
    for (int i = 0; i < producerCount; ++i) producers.create_thread([&, i] { produce(queue, i); });
    for (int i = 0; i < workerCount; ++i) workers.create_thread([&] { work(queue, ledger); });

    producers.join_all();
    queue.close(); // what is queued still runs, retries included
    workers.join_all();

    auto const accountedFor = std::ranges::count(ledger.timesFinished, 1);
    std::cout << producerCount << " producers, " << workerCount << " workers, a queue of "
              << queue.capacity() << "\n\n"
              << ledger.succeeded << " jobs succeeded and " << ledger.abandoned
              << " were abandoned after " << maxAttempts << " attempts; " << ledger.retries
              << " retries\n"
              << accountedFor << " of " << jobCount << " jobs accounted for, exactly once each\n\n"
              << "How late the deliveries were:\n"
              << ledger.lateness;
    return accountedFor == jobCount && ledger.lateness.early() == 0 ? 0 : 1;
}
